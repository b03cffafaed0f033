"""Bodies that are built once and served to every client, and those that are sent as they are made."""

import gzip
import re
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Generic, TypeVar

from kafka_headroom.report.json_text import to_json
from kafka_headroom.server.http import Request, Response

JSON = "application/json"
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_ACCEPTS_GZIP = re.compile(r"(^|,)\s*gzip\s*(,|$|;(?!\s*q=0(\.0*)?\s*(,|$)))", re.IGNORECASE)

Value = TypeVar("Value")


class Once(Generic[Value]):
    """Built for the first who asks, while others wait."""

    def __init__(self, build: Callable[[], Value]) -> None:
        self._build = build
        self._built: list[Value] = []
        self._lock = threading.Lock()

    def __call__(self) -> Value:
        with self._lock:
            if not self._built:
                self._built.append(self._build())
            return self._built[0]


class Body:
    """Kept gzipped, as Prometheus and browsers want it, and a twentieth of the size. Others get it unpacked, once."""

    def __init__(self, gzipped: bytes, content_type: str) -> None:
        self._gzipped, self._content_type = gzipped, content_type
        self._plain = Once(lambda: gzip.decompress(gzipped))

    def text(self) -> str:
        return self._plain().decode()

    def respond(self, request: Request, status: int = 200) -> Response:
        headers = _headers(request)
        return Response(
            status, self._gzipped if "Content-Encoding" in headers else self._plain(), self._content_type, headers
        )


class Beginning:
    """The first part of a body, gzipped once however many endings it is given."""

    def __init__(self, pieces: Iterable[str], content_type: str) -> None:
        self._packer, self._content_type = zlib.compressobj(1, wbits=_GZIP_WINDOW), content_type
        self._packed = b"".join(self._packer.compress(piece.encode()) for piece in pieces)

    def ending_with(self, text: str) -> Body:
        packer = self._packer.copy()
        return Body(self._packed + packer.compress(text.encode()) + packer.flush(), self._content_type)


def streamed(texts: Iterable[str], content_type: str, request: Request) -> Response:
    headers, pieces = _headers(request), map(str.encode, texts)
    return Response(200, b"", content_type, headers, _gzipped(pieces) if "Content-Encoding" in headers else pieces)


def _gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(1, wbits=_GZIP_WINDOW)
    yield from map(packer.compress, pieces)
    yield packer.flush()


def _headers(request: Request) -> dict[str, str]:
    headers = {"Vary": "Accept-Encoding", "Cache-Control": "no-store"}
    if _ACCEPTS_GZIP.search(request.headers.get("accept-encoding", "")):
        headers["Content-Encoding"] = "gzip"
    return headers


def json_body(document: Mapping[str, object]) -> Body:
    return Body(gzip.compress(to_json(document, indent=None).encode(), 1), JSON)
