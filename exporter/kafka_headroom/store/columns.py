"""A Memory as named, typed and shaped blobs. Nothing in them can run when they are read."""

import json
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kafka_headroom.model.store import Memory

TEXT = "text"
_NUMBER_KINDS = "biuf"


class StoredColumn(NamedTuple):
    name: str
    type: str  # TEXT, or NumPy's name with the byte order, such as <i8
    shape: str  # a JSON list
    data: bytes  # zlib, whose checksum shows damage


def pack(memory: Memory) -> list[StoredColumn]:
    names = [
        StoredColumn(name, TEXT, json.dumps([len(column)]), zlib.compress(json.dumps(list(column)).encode(), 1))
        for name, column in memory.names.items()
    ]
    return names + [
        StoredColumn(name, array.dtype.str, json.dumps(array.shape), _pack_array(array))
        for name, array in memory.arrays.items()
    ]


def unpack(columns: Iterable[StoredColumn]) -> Memory:
    """Raises ValueError if a column is damaged."""
    names, arrays = {}, {}
    for column in columns:
        try:
            data = zlib.decompress(column.data)
            if column.type == TEXT:
                names[column.name] = json.loads(data)
            else:
                arrays[column.name] = _unpack_array(data, np.dtype(column.type), json.loads(column.shape))
        except (zlib.error, TypeError, SyntaxError) as error:
            raise ValueError(f"column {column.name}: {error}") from None
    return Memory(names, arrays)


def _pack_array(array: NDArray[Any]) -> bytes:
    """Every first byte, then every second, and so on: the high bytes of offsets and times then compress to nothing."""
    if array.dtype.kind not in _NUMBER_KINDS:
        raise TypeError(f"only numbers can be stored, not {array.dtype}")
    planes = np.ascontiguousarray(array).reshape(-1).view(np.uint8).reshape(-1, array.itemsize).T
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return b"".join([*(packer.compress(plane.tobytes()) for plane in planes), packer.flush()])


def _unpack_array(data: bytes, dtype: np.dtype[Any], shape: list[int]) -> NDArray[Any]:
    if dtype.kind not in _NUMBER_KINDS:
        raise TypeError(f"{dtype} is not a type of number")
    planes = np.frombuffer(data, np.uint8).reshape(dtype.itemsize, -1)
    return planes.T.copy().reshape(-1).view(dtype).reshape(shape)
