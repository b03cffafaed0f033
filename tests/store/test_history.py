from dataclasses import replace

from kafka_headroom.forecast.results import pairs_of
from kafka_headroom.model.forecast.consumer import Cause
from kafka_headroom.store.history import memory_of, recall
from kafka_headroom.store.in_memory import InMemoryStore
from tests.forecast.observations import OPTIONS, Forecasts


def test_a_history_saved_with_fewer_columns_or_causes_opens():
    forecasts, store = Forecasts(), InMemoryStore()
    forecasts.after(0, 0, 900, 1000, age=100)
    memory = memory_of(forecasts.history)
    older = {name: column[:, :2] if column.ndim == 2 else column for name, column in memory.arrays.items()}
    del older["pair.lag_offsets"]
    store.save("c", [], replace(memory, arrays=older))
    pair = pairs_of(recall(store, "c", OPTIONS)).consumer(0)
    assert (pair.causes[Cause.TIME].headroom_seconds, pair.lag_seconds, pair.lag_offsets) == (900, 100, None)
