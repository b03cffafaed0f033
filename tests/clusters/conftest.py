import pytest
import yaml


@pytest.fixture
def settings_file(tmp_path):
    def write(**settings):
        (file := tmp_path / "settings.yaml").write_text(yaml.safe_dump(settings, sort_keys=False))
        return file

    return write
