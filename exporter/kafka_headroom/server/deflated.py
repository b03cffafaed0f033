"""Texts that are compressed once each, and then joined in any order into one gzip stream without being unpacked.

Several gzip members in a row would be simpler, but curl and browsers stop after the first.
"""

import struct
import zlib
from collections.abc import Iterable
from typing import NamedTuple

_GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"
_LAST_BLOCK = b"\x03\x00"
_ZEROS = memoryview(bytes(1 << 16))


class Deflated(NamedTuple):
    blocks: bytes  # they end on a whole byte, and refer to nothing before them
    size: int
    checksum: int  # less that of as many zeros

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Deflated":
        packer, blocks, size, checksum = zlib.compressobj(1, wbits=-zlib.MAX_WBITS), [], 0, 0
        for text in map(str.encode, texts):
            blocks.append(packer.compress(text))
            size, checksum = size + len(text), zlib.crc32(text, checksum)
        return cls(b"".join([*blocks, packer.flush(zlib.Z_SYNC_FLUSH)]), size, checksum ^ _after_zeros(0, size))


def as_gzip(parts: Iterable[Deflated]) -> bytes:
    """CRC-32 is linear, so the checksum of the whole follows from those of its parts."""
    blocks, size, checksum = [_GZIP_HEADER], 0, 0
    for part in parts:
        blocks.append(part.blocks)
        size, checksum = size + part.size, _after_zeros(checksum, part.size) ^ part.checksum
    return b"".join([*blocks, _LAST_BLOCK, struct.pack("<II", checksum, size % 2**32)])


def _after_zeros(checksum: int, count: int) -> int:
    for done in range(0, count, len(_ZEROS)):
        checksum = zlib.crc32(_ZEROS[: count - done], checksum)
    return checksum
