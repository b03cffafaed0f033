import sqlite3
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from kafka_headroom.errors import UserError
from kafka_headroom.model.forecast.loss_query import LossQuery
from kafka_headroom.model.store import Memory
from kafka_headroom.store import database, schema
from kafka_headroom.store.columns import pack, unpack
from kafka_headroom.store.in_memory import InMemoryStore
from kafka_headroom.store.store import SqliteStore, read_ledger
from tests.report.snapshots import HOSTILE_NAMES
from tests.store.samples import loss, mark_of, memory


@pytest.fixture(params=["sqlite", "in memory"])
def store(request, tmp_path):
    if request.param == "in memory":
        yield InMemoryStore()
    else:
        with closing(SqliteStore(tmp_path)) as opened:
            yield opened


def save(directory, losses, remembered=None, cluster_id="lab", **options):
    with closing(SqliteStore(directory, "one:9092", **options)) as opened:
        opened.save(cluster_id, losses, remembered)


def test_a_growing_loss_stays_one_row_and_the_newest_comes_first(store):
    grown = loss(1, end_offset=5000, last_seen=2000.0)
    store.save("lab", [loss(1), loss(2), loss(3)], None)
    store.save("lab", [grown], None)
    assert store.losses() == [grown, loss(3), loss(2)]
    assert store.losses(LossQuery(since=1003)) == [grown, loss(3)]


def test_memory_is_a_copy_kept_for_each_cluster_until_it_is_replaced(store):
    assert store.recall("lab") is None
    store.save("lab", [], memory(1))
    store.save("lab", [], changing := memory(2))
    changing.arrays["mark"][()] = 9
    store.save("other", [], memory(3))
    store.save("lab", [loss(1)], None)
    assert (mark_of(store), mark_of(store, "other"), store.last_cluster_id()) == (2, 3, "lab")


def test_reads_from_other_threads_see_whole_saves(store):
    def write():
        for number in range(0, 2000, 100):
            store.save("lab", [loss(number + n) for n in range(100)], None)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        while not wait([writing], timeout=0.001).done:
            assert len(store.losses()) % 100 == 0
        writing.result()
    assert len(store.losses()) == 2000


def test_everything_survives_a_restart_whatever_the_names(tmp_path):
    names, directory = [*HOSTILE_NAMES, "", "\udcff", "123"], tmp_path / "new ?#%" / "state"
    losses = [loss(-n, group=name, cause=None, rewind_offset=np.int64(2**62)) for n, name in enumerate(names)]
    save(directory, losses, Memory({"groups": names}, {"groups": np.arange(3)}))
    with closing(SqliteStore(directory)) as again:
        assert (again.losses(), again.addresses) == (losses, {"lab": "one:9092"})
        assert again.recall("lab").names == {"groups": names}
        assert again.recall("lab").arrays["groups"].tolist() == [0, 1, 2]


@given(
    arrays.arrays(
        arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.unsigned_integer_dtypes() | arrays.floating_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_any_array_of_numbers_comes_back_the_same_and_writable(array):
    back = unpack(pack(Memory({}, {"a": array.T}))).arrays["a"]
    assert (back.dtype, back.shape, back.tobytes()) == (array.dtype, array.T.shape, array.T.tobytes())
    assert back.flags.writeable


def test_offsets_are_stored_compactly():
    offsets = np.random.default_rng(0).integers(2**24, size=10_000)
    (column,) = pack(Memory({}, {"offsets": offsets}))
    assert len(column.data) < 0.4 * offsets.nbytes


def test_objects_are_never_stored_or_loaded():
    with pytest.raises(TypeError):
        pack(Memory({}, {"a": np.array([print])}))
    (column,) = pack(Memory({}, {"a": np.array([1])}))
    with pytest.raises(ValueError, match="not a type of number"):
        unpack([column._replace(type="|O")])


def test_the_oldest_losses_make_room_and_the_file_stops_growing(tmp_path):
    sizes = []
    for batch in range(1, 13):
        save(tmp_path, [loss(batch * 1000 + n) for n in range(200)], memory(batch, 50_000), max_losses=300)
        sizes.append((tmp_path / "state.db").stat().st_size)
    newest = [*range(12_199, 11_999, -1), *range(11_199, 11_099, -1)]
    assert read_ledger(tmp_path)[0] == [loss(number) for number in newest]
    assert sizes[-1] <= 1.1 * sizes[3]


def test_only_the_clusters_saved_last_are_remembered(tmp_path):
    for mark, cluster_id in enumerate("abcdae", start=1):
        save(tmp_path, [], memory(mark), cluster_id)
    with closing(SqliteStore(tmp_path)) as again:
        assert [mark_of(again, cluster_id) for cluster_id in "abcde"] == [5, None, 3, 4, 6]


def test_the_last_cluster_is_the_one_last_saved_under_the_same_address(tmp_path):
    for address, cluster_id in (("one:1", "a"), ("one:1", "b"), ("one:1", "a"), ("two:2", "c")):
        with closing(SqliteStore(tmp_path, address)) as opened:
            opened.save(cluster_id, [], memory(1))
            assert opened.last_cluster_id() == cluster_id
    for address, cluster_id in (("one:1", "a"), ("two:2", "c"), ("three:3", None)):
        with closing(SqliteStore(tmp_path, address)) as opened:
            assert opened.last_cluster_id() == cluster_id


def test_at_the_size_bound_losses_are_still_written(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "MAX_BYTES", 200_000)
    save(tmp_path, [loss(1)], memory(1, noise_bytes=300_000))
    assert (tmp_path / "state.db").stat().st_size <= 200_000
    assert read_ledger(tmp_path)[0] == [loss(1)]


def test_a_second_writer_is_refused_but_a_reader_is_not(tmp_path):
    with closing(SqliteStore(tmp_path, "one:9092")) as first:
        first.save("lab", [loss(1)], None)
        with pytest.raises(UserError, match=r"in use by another kafka-headroom.*--state-dir"):
            SqliteStore(tmp_path)
        assert read_ledger(tmp_path) == ([loss(1)], {"lab": "one:9092"})
    SqliteStore(tmp_path).close()


@pytest.mark.parametrize("use", [SqliteStore, read_ledger])
def test_a_newer_format_is_refused_and_left_as_it_is(tmp_path, use):
    save(tmp_path, [loss(1)])
    with closing(sqlite3.connect(tmp_path / "state.db")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (tmp_path / "state.db").read_bytes()
    with pytest.raises(UserError, match="format 99, from a later release"):
        use(tmp_path)
    assert (tmp_path / "state.db").read_bytes() == before


def test_a_later_release_reads_and_then_migrates_this_format(tmp_path, monkeypatch):
    save(tmp_path, [loss(1)], memory(1))
    before = (tmp_path / "state.db").read_bytes()
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, ("UPDATE losses SET topic = 'migrated'",)))
    assert read_ledger(tmp_path)[0] == [loss(1, topic="migrated")]
    assert (tmp_path / "state.db").read_bytes() == before
    with closing(SqliteStore(tmp_path)) as later:
        assert (later.losses(), mark_of(later)) == ([loss(1, topic="migrated")], 1)
    with closing(sqlite3.connect(tmp_path / "state.db")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (len(schema.MIGRATIONS),)


def test_no_ledger_is_an_error_and_not_an_empty_one(tmp_path):
    with pytest.raises(UserError, match="no ledger"):
        read_ledger(tmp_path / "mistyped")
    assert not list(tmp_path.iterdir())
