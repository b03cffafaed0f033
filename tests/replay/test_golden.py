import pytest

from tests.replay.recording import GOLDEN, NAMES, recording


@pytest.mark.parametrize("name", NAMES)
def test_every_poll_says_what_it_said_before(name):
    assert recording(name) == (GOLDEN / f"{name}.txt").read_text(), "if the change is meant, run `make golden`"
