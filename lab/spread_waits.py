"""The pytest plugin of `make test`: spreads the files that mostly wait, so that the others fill the cores meanwhile."""

_WAITING = ("end_to_end/", "test_real_", "deploy/", "test_mirror", "test_two_", "test_tiered", "test_kerberos")


def pytest_collection_modifyitems(items):
    files = list(dict.fromkeys(item.path for item in items))
    waiting = [path for path in files if any(part in path.as_posix() for part in _WAITING)]
    others = [path for path in files if path not in waiting]
    # None begins near the end, where it would run alone.
    place = {path: 0.7 * at / len(waiting) for at, path in enumerate(waiting)}
    place |= {path: at / len(others) for at, path in enumerate(others)}
    items.sort(key=lambda item: place[item.path])
