import os
import random
import re
from contextlib import closing

import pytest

from kafka_headroom.store import database
from kafka_headroom.store.store import SqliteStore, read_ledger
from tests.store.samples import loss

PAGE = 4096


def ledger(directory, rows):
    """With ids in no order, as real ones are."""
    numbers = random.Random(0)
    losses = [loss(n, id=f"{numbers.getrandbits(64):016x}", rewind_offset=n % 3 or None) for n in range(rows)]
    with closing(SqliteStore(directory)) as store:
        store.save("lab", losses, None)
    return directory / "state.db", losses


def without(start, end):
    return lambda path: path.write_bytes((old := path.read_bytes())[:start] + bytes(end - start) + old[end:])


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: os.truncate(path, path.stat().st_size - PAGE),
        lambda path: os.truncate(path, path.stat().st_size - 1000),
        lambda path: os.truncate(path, path.stat().st_size // 2),
        without(0, PAGE),
        without(PAGE, 2 * PAGE),
        without(50 * PAGE, 53 * PAGE),
    ],
    ids=["its last page", "its last bytes", "half", "its schema", "the root", "the middle"],
)
def test_every_row_that_is_still_in_the_file_is_carried_over(tmp_path, damage):
    path, losses = ledger(tmp_path, 10_000)
    damage(path)
    data = path.read_bytes()
    SqliteStore(tmp_path).close()
    kept = set(read_ledger(tmp_path)[0])
    # A page may also hold the remains of rows that have moved to another.
    ids = set(re.findall(rb"([0-9a-f]{16})lab", data))
    present = {each for each in losses if each.id.encode() in ids}
    assert kept <= present
    assert len(kept) >= 0.99 * len(present) > 4000
    assert (tmp_path / "state.db.damaged-1").read_bytes() == data


def test_every_kind_of_value_and_length_is_read_as_sqlite_reads_it(tmp_path):
    groups = ["\udc80 né", *("x" * length for length in (900, 1000, 4500, 5000, 30_000))]
    offsets = [0, 1, 200, 1 << 20, 1 << 30, 1 << 40, 1 << 60]
    rows = [
        loss(n, group=groups[n % 6], end_offset=offsets[n % 7], last_seen=1000 + n / 2, cause=None) for n in range(84)
    ]
    with closing(SqliteStore(tmp_path)) as store:
        store.save("lab", rows, None)
    assert set(database.salvaged_losses(tmp_path / "state.db")) == set(rows)


def test_noise_in_any_page_is_survived(tmp_path):
    path, losses = ledger(tmp_path, 300)
    whole, noise = path.read_bytes(), random.Random(1)
    for _ in range(60):
        data = bytearray(whole)
        for _ in range(20):
            data[noise.randrange(1, len(data) // PAGE) * PAGE + noise.choice([noise.randrange(PAGE), 9])] = (
                noise.randrange(256)
            )
        path.write_bytes(data)
        assert len(set(database.salvaged_losses(path)) & set(losses)) >= 250
