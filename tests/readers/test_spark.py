"""Spark 4.3.0 wrote checkpoints/, for queries on `orders` and `clicks` and on a folder of files.

Left out are most checksums, and the list of those files.
"""

import shutil
from pathlib import Path

import pytest

from kafka_headroom.model.reader import SourceError
from kafka_headroom.readers.spark import read_checkpoint

WRITTEN = Path(__file__).with_name("checkpoints")


@pytest.mark.parametrize(
    ("name", "positions"),
    [
        ("failed-second-batch", {"orders": {0: 23, 1: 7}, "clicks": {0: 5}}),
        ("failed-first-batch", {"orders": {0: 4, 1: 2}}),
        ("version-2", {"orders": {0: 33, 1: 7}, "clicks": {0: 5}}),
    ],
)
def test_a_query_stands_where_its_last_finished_batch_ended(name, positions):
    assert read_checkpoint(WRITTEN / name).positions == positions


@pytest.fixture
def checkpoint(tmp_path):
    return shutil.copytree(WRITTEN / "failed-second-batch", tmp_path / "checkpoint")


def test_batches_count_as_numbers_and_the_earlier_of_two_sources_wins(checkpoint):
    for batch, lines in ((9, '{"t":{"0":9}}'), (10, '{"t":{"0":12}}\n-\n{"t":{"0":10}}')):
        (checkpoint / f"offsets/{batch}").write_text(f"v1\n\n{lines}")
        (checkpoint / f"commits/{batch}").write_text("v1\n{}")
    (checkpoint / "commits/.11.tmp").touch()
    assert read_checkpoint(checkpoint).positions == {"t": {0: 10}}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('v3\n{}\n{"t":{"0":1}}', "version 1 or 2"),
        ("", "version 1 or 2"),
        ('v1\n{}\n{"t":{"0":1}}\n{"u":{"0', "cut short"),
        ('v1\n{}\n{"logOffset":0}', "no offsets of Kafka"),
    ],
)
def test_a_batch_that_cannot_be_read_is_named(checkpoint, text, problem):
    (checkpoint / "offsets/0").write_text(text)
    with pytest.raises(SourceError, match=f"offsets/0 .*{problem}"):
        read_checkpoint(checkpoint)


def test_another_folder_is_refused(checkpoint):
    with pytest.raises(SourceError, match="checkpointLocation"):
        read_checkpoint(checkpoint.parent)
