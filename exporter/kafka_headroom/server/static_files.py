"""The files of the pages, as routes. A path is never looked up on disk, so none can lead out of the folder."""

import gzip
from dataclasses import replace
from pathlib import Path

from kafka_headroom.server.bodies import Body, Once
from kafka_headroom.server.http import Handler, Request, Response

PRIVATE = "/ui"  # nothing under it is promised to last
_FOLDER = Path(__file__).with_name("pages")
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",  # the browser itself then refuses to turn any text into markup
)
_HEADERS = {"Content-Security-Policy": "; ".join(_POLICY), "X-Frame-Options": "DENY", "Referrer-Policy": "same-origin"}


def static_routes() -> dict[tuple[str, str], Handler]:
    files = (file for file in _FOLDER.rglob("*") if file.suffix in _TYPES)
    return {("GET", _address(file)): _handler(file) for file in files}


def _address(file: Path) -> str:
    name = file.relative_to(_FOLDER).as_posix()
    if name.startswith("runbooks/"):
        return "/" + name.replace(".html", ".md")  # as in docs/runbooks, so that the rules can link to either
    return "/" if name == "index.html" else f"{PRIVATE}/static/{name}"


def _handler(file: Path) -> Handler:
    body = Once(lambda: Body(gzip.compress(file.read_bytes()), f"{_TYPES[file.suffix]}; charset=utf-8"))

    def handle(request: Request) -> Response:
        response = body().respond(request)
        return replace(response, headers={**response.headers, **_HEADERS})

    return handle
