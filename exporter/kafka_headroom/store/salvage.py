"""The rows that are still in a damaged SQLite file.

SQLite refuses a file that is cut short, and a query stops at its first bad page. Its own recovery is not in Python's
build. So this reads each page alone, as https://sqlite.org/fileformat.html describes.
"""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

# A table WITHOUT ROWID keeps whole rows in both kinds of index page. For each: where its list of cells begins, and
# how many bytes stand before a cell's size.
_INDEX_PAGES = {b"\x0a": (8, 0), b"\x02": (12, 4)}
_PAGE_SIZES = {(1 << bits).to_bytes(2): 1 << bits for bits in range(9, 16)} | {b"\x00\x01": 1 << 16}
_INTEGER_BYTES = (0, 1, 2, 3, 4, 6, 8)
_FLOAT, _ZERO, _ONE, _FIRST_TEXT = 7, 8, 9, 13

Row = list[str | int | float | None]


def index_rows(path: Path) -> Iterator[Row]:
    """Of every index and every table WITHOUT ROWID. A freed page may give an older version of a row too."""
    with path.open("rb") as file:
        size = _PAGE_SIZES.get(file.read(18)[16:], 4096)

        def page_at(number: int) -> bytes:
            return os.pread(file.fileno(), size, max(0, number - 1) * size)

        for number in range(2, path.stat().st_size // size + 2):
            page = page_at(number)
            if layout := _INDEX_PAGES.get(page[:1]):
                first, skipped = layout
                for at in range(first, min(first + 2 * int.from_bytes(page[3:5]), len(page)), 2):
                    with suppress(ValueError, IndexError, struct.error):
                        yield _row(_payload(page, int.from_bytes(page[at : at + 2]) + skipped, size, page_at))


def _payload(page: bytes, at: int, page_size: int, page_at: Callable[[int], bytes]) -> bytes:
    length, at = _varint(page, at)
    most, least = ((page_size - 12) * share // 255 - 23 for share in (64, 32))
    local = length if length <= most else least + (length - least) % (page_size - 4)
    local = local if local <= most else least
    data, following = page[at : at + local], int.from_bytes(page[at + local : at + local + 4])
    visited = {0}
    while len(data) < length and following not in visited:
        visited.add(following)
        overflow = page_at(following)
        data, following = data + overflow[4:], int.from_bytes(overflow[:4])
    if len(data) < length:
        raise ValueError("the row is cut short")
    return data[:length]


def _row(data: bytes) -> Row:
    header, at = _varint(data, 0)
    row: Row = []
    start = header
    while at < header:
        kind, at = _varint(data, at)
        if kind >= _FIRST_TEXT and kind % 2:
            width = (kind - _FIRST_TEXT) // 2
            row.append(data[start : start + width].decode(errors="surrogatepass"))
        elif kind == _FLOAT:
            width = 8
            row.extend(struct.unpack_from(">d", data, start))
        elif kind in (_ZERO, _ONE):
            width = 0
            row.append(kind - _ZERO)
        else:
            width = _INTEGER_BYTES[kind]
            row.append(int.from_bytes(data[start : start + width], signed=True) if kind else None)
        start += width
    if start != len(data):
        raise ValueError("its values do not fill the row")
    return row


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at, at + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    raise ValueError("no size is that large")
