"""Each fault is the operating system's own. Those that would harm the test run happen in a child process."""

import multiprocessing
import os
import random
import resource
import shutil
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from kafka_headroom.errors import UserError
from kafka_headroom.store.store import SqliteStore, read_ledger
from tests.store.samples import loss, mark_of, memory

NOBODY = 65534
# Forked from a clean process that has the imports, since this one may have threads and fifty fresh starts are slow.
children = multiprocessing.get_context("forkserver")
children.set_forkserver_preload(["kafka_headroom.store.store", "pytest"])


def in_child(function, *arguments):
    with children.Pool(1) as pool:
        return pool.apply(function, arguments)


def filled(directory, losses=1):
    with closing(SqliteStore(directory)) as store:
        store.save("lab", [loss(n) for n in range(losses)], memory(1, noise_bytes=20_000))
    return directory / "state.db"


def write_until_killed(directory, saved):
    store = SqliteStore(directory)
    for number in count(len(store.losses())):
        store.save("lab", [loss(number)], memory(number, noise_bytes=400_000))
        saved.send(number)


def test_kill_9_at_50_moments_loses_no_saved_loss_and_doubles_none(tmp_path):
    moments = random.Random(1)
    for _ in range(50):
        receiver, sender = children.Pipe(duplex=False)
        writer = children.Process(target=write_until_killed, args=(tmp_path, sender))
        writer.start()
        confirmed = receiver.recv()
        time.sleep(moments.uniform(0, 0.03))
        writer.kill()
        writer.join()
        while receiver.poll():
            confirmed = receiver.recv()
        found, _ = read_ledger(tmp_path)
        assert len(found) - 1 in (confirmed, confirmed + 1)
        assert found == [loss(number) for number in reversed(range(len(found)))]
        with closing(SqliteStore(tmp_path)) as store:
            assert mark_of(store) == len(found) - 1
    assert not list(tmp_path.glob("*damaged*"))


def through_a_full_disk(directory):
    store, limits = SqliteStore(directory), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    store.save("lab", [loss(1)], memory(2))
    meanwhile = store.losses(), mark_of(store), read_ledger(directory)[0]
    resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    store.save("lab", [], None)
    return meanwhile


def test_a_full_disk_keeps_the_old_file_and_catches_up_later(tmp_path):
    filled(tmp_path)
    assert in_child(through_a_full_disk, tmp_path) == ([loss(1), loss(0)], 2, [loss(0)])
    with closing(SqliteStore(tmp_path)) as store:
        assert (store.losses(), mark_of(store)) == ([loss(1), loss(0)], 2)


def without_the_right_to_write(directory, later):
    if os.getuid() == 0:
        os.setuid(NOBODY)
    store = SqliteStore(directory)
    recalled = mark_of(store)
    store.save("lab", [loss(1)], later)
    return recalled, store.losses(), read_ledger(directory)[0]


def test_a_read_only_directory_is_still_read():
    with tempfile.TemporaryDirectory() as name:  # unlike tmp_path, another user can reach it
        directory = Path(name)
        before = filled(directory).read_bytes()
        for path in (*directory.iterdir(), directory):
            path.chmod(0o555)
        found = in_child(without_the_right_to_write, directory, memory(2))
        assert found == (1, [loss(1), loss(0)], [loss(0)])
        assert (directory / "state.db").read_bytes() == before


def test_a_directory_that_cannot_be_made_is_logged_and_tried_again(tmp_path, caplog):
    (directory := tmp_path / "state").write_text("a file is in the way")
    with closing(SqliteStore(directory)) as store:
        store.save("lab", [loss(1)], None)
        assert "cannot save the state" in caplog.text
        directory.unlink()
        filled(directory)
        store.save("lab", [], None)
        assert store.losses() == read_ledger(directory)[0] == [loss(1), loss(0)]


def test_a_directory_deleted_meanwhile_is_filled_and_locked_again(tmp_path):
    with closing(SqliteStore(directory := tmp_path / "state")) as store:
        store.save("lab", [loss(1)], None)
        shutil.rmtree(directory)
        store.save("lab", [loss(2)], None)
        assert read_ledger(directory)[0] == [loss(2), loss(1)]
        with pytest.raises(UserError, match="in use"):
            SqliteStore(directory)


def altered(*statements):
    def alter(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            for statement in statements:
                connection.execute(statement)

    return alter


def overwritten(start, data):
    return lambda path: path.write_bytes((old := path.read_bytes())[:start] + data + old[start + len(data) :])


DAMAGE = {
    "not a database": lambda path: path.write_text("something else entirely\n" * 50),
    "cut short": lambda path: os.truncate(path, path.stat().st_size // 2),
    "a page of noise": overwritten(4096, random.Random(0).randbytes(4096)),
    "a broken schema": overwritten(3500, b"\xff" * 400),
    "another program's": altered("PRAGMA application_id = 0"),
    "a table gone": altered("DROP TABLE losses"),
    "a senseless loss": altered("UPDATE losses SET certainty = 'x' WHERE id = 'loss-7'"),
    "a damaged column": altered("UPDATE memory SET data = substr(data, 1, 9)"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_set_aside_and_a_new_one_started(tmp_path, damage, caplog):
    damage(path := filled(tmp_path, losses=300))
    damaged = path.read_bytes()
    (tmp_path / "state.db.damaged-1").write_text("from an earlier time")
    with closing(SqliteStore(tmp_path)) as store:
        assert store.recall("lab") is None
        store.save("lab", [loss(999)], memory(2))
        assert (read_ledger(tmp_path)[0][0], mark_of(store)) == (loss(999), 2)
    assert (tmp_path / "state.db.damaged-2").read_bytes() == damaged
    assert (tmp_path / "state.db.damaged-1").read_text() == "from an earlier time"
    assert "damaged" in caplog.text


def test_the_losses_around_a_damaged_one_are_carried_over(tmp_path):
    DAMAGE["a senseless loss"](filled(tmp_path, losses=9))
    with pytest.raises(UserError, match="is damaged"):
        read_ledger(tmp_path)
    SqliteStore(tmp_path).close()
    assert read_ledger(tmp_path)[0] == [loss(number) for number in (8, 6, 5, 4, 3, 2, 1, 0)]


def test_damage_while_running_loses_nothing(tmp_path):
    path = filled(tmp_path)
    with closing(SqliteStore(tmp_path)) as store:
        DAMAGE["not a database"](path)
        store.save("lab", [loss(1)], None)
    assert read_ledger(tmp_path)[0] == [loss(1), loss(0)]
