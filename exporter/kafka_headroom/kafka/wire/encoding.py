"""Kafka's flexible encoding, for messages that kafka-python lacks or would turn into an object for each row.

A schema is a dict for a struct, a list of one schema for an array, or a function that reads one value.
"""

import struct
from collections.abc import Callable, Iterable
from typing import Any

NO_TAGS = b"\x00"
NULL = b"\x00"
FALSE = b"\x00"

Read = Callable[[bytes, int], tuple[Any, int]]  # from a position to the value there and the position after it
Schema = dict[str, "Schema"] | list["Schema"] | Read


def length(count: int) -> bytes:
    """What precedes a string or an array."""
    value, encoded = count + 1, bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def string(text: str) -> bytes:
    encoded = text.encode()
    return length(len(encoded)) + encoded


def array(items: Iterable[bytes]) -> bytes:
    encoded = list(items)
    return length(len(encoded)) + b"".join(encoded)


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    value = data[at]
    if value < 0x80:
        return value, at + 1
    value = 0
    for shift in range(0, 70, 7):
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            return value, at
    raise ValueError("a varint does not end")


def read_string(data: bytes, at: int) -> tuple[str | None, int]:
    size, at = read_varint(data, at)
    if size == 0:
        return None, at
    return data[at : at + size - 1].decode(), at + size - 1


def skip_tags(data: bytes, at: int) -> int:
    count, at = read_varint(data, at)
    for _ in range(count):
        _, at = read_varint(data, at)
        size, at = read_varint(data, at)
        at += size
    return at


def read(schema: Schema, data: bytes, at: int = 0) -> tuple[Any, int]:
    if isinstance(schema, dict):
        fields = {}
        for name, field in schema.items():
            fields[name], at = read(field, data, at)
        return fields, skip_tags(data, at)
    if isinstance(schema, list):
        size, at = read_varint(data, at)
        items = []
        for _ in range(size - 1):
            item, at = read(schema[0], data, at)
            items.append(item)
        return items if size else None, at
    return schema(data, at)


def nullable(schema: Schema) -> Read:
    """A struct that may be absent."""
    return lambda data, at: (None, at + 1) if data[at] == 0xFF else read(schema, data, at + 1)


def _fixed(code: str) -> Read:
    layout = struct.Struct(">" + code)
    return lambda data, at: (layout.unpack_from(data, at)[0], at + layout.size)


BOOL, INT8, INT16, INT32, INT64, UUID = map(_fixed, ("?", "b", "h", "i", "q", "16s"))
STRING: Read = read_string
