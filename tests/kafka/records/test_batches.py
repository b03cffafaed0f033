from hypothesis import given
from hypothesis import strategies as st
from kafka.record.default_records import DefaultRecordBatchBuilder

from kafka_headroom.kafka.records.batches import first_record, whole_batches

# By offset, with the gaps that compaction leaves: a timestamp and a value.
contents = st.dictionaries(
    st.integers(0, 12), st.tuples(st.integers(0, 2**42), st.sampled_from([None, b"", b"x" * 300])), min_size=1
)


def batch_of(records, codec):
    builder = DefaultRecordBatchBuilder(2, codec, False, -1, -1, -1, 1 << 20)
    for offset, (timestamp, value) in sorted(records.items()):
        builder.append(offset, timestamp, None, value, [])
    return bytes(builder.build())


@given(contents, st.sampled_from([0, 1]))
def test_the_first_record_from_any_offset(records, codec):
    for offset in range(14):
        (batch,) = whole_batches(batch_of(records, codec))
        later = [(at, records[at][0]) for at in sorted(records) if at >= offset]
        assert first_record(batch, offset) == (later[0] if later else None)


def test_a_batch_that_is_cut_off_is_left_out():
    batch = batch_of({0: (5, b"value")}, 0)
    assert {len(list(whole_batches(batch + batch[:size]))) for size in range(len(batch))} == {1}
