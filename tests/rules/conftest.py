import pytest

from tests.rules.story import Story


@pytest.fixture
def story(tmp_path):
    return Story(tmp_path)


@pytest.fixture
def watched(story):
    """A story in which one healthy exporter runs throughout."""
    story.exporter()
    return story
