from pathlib import Path

from tests.release.surface import surface


def test_no_public_name_is_lost_and_none_is_added_by_accident():
    promised, today = set(Path(__file__).with_name("surface.txt").read_text().splitlines()), surface()
    assert sorted(promised - today) == [], "programs rely on these: bring them back"
    assert sorted(today - promised) == [], "these would be promised for ever: add them to surface.txt if they should be"
