from dataclasses import replace

import numpy as np

from kafka_headroom.model.forecast.loss import Certainty, Loss, LossCause
from kafka_headroom.model.store import Memory

_LOSS = Loss("", "lab", "billing", "orders", "y", 3, 1000, 4000, Certainty.PROVEN, LossCause.TIME, None, 100.0, 0.0)


def loss(number, **fields):
    """A higher number grew later."""
    return replace(_LOSS, **{"id": f"loss-{number}", "last_seen": 1000.0 + number} | fields)


def memory(mark, noise_bytes=0):
    noise = np.random.default_rng(mark).integers(256, size=noise_bytes, dtype=np.uint8)
    return Memory({"groups": ["billing"]}, {"mark": np.array(mark), "noise": noise})


def mark_of(store, cluster_id="lab"):
    remembered = store.recall(cluster_id)
    return remembered and int(remembered.arrays["mark"])
