import shutil

import pytest

from lab.repository import Repository, path_with_renderers


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", path_with_renderers())
    return Repository(tmp_path / "repository")


@pytest.fixture
def only_git(repository, tmp_path, monkeypatch):
    """A folder that is the whole PATH."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder
