"""The names that a mistyped one may have meant."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST = 3


def nearest_names(name: str, names: Iterable[str], cutoff: float = 0.7) -> list[str]:
    """Those that are spelled alike, and then those that contain it. Case is ignored."""
    wanted, folded = name.casefold(), {each: each.casefold() for each in names}
    alike = get_close_matches(wanted, set(folded.values()), n=_MOST, cutoff=cutoff)
    nearest = [each for match in alike for each in folded if folded[each] == match]
    nearest += [each for each in folded if name and wanted in folded[each] and folded[each] not in alike]
    return nearest[:_MOST]
