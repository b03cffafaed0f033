"""Every HTTP request that the product makes: urllib3, with the proxy that the environment names and no retries."""

import base64
import ssl
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3


class RequestError(Exception):
    """No reply came. `cause` is the socket's or TLS's own error, whose text may hold a secret."""

    def __init__(self, cause: BaseException) -> None:
        while isinstance(cause, urllib3.exceptions.HTTPError) and (inner := cause.__cause__ or cause.__context__):
            cause = inner
        self.cause = cause


def request(
    url: str,
    *,
    timeout: float,
    headers: Mapping[str, str],
    body: str | None = None,
    tls: ssl.SSLContext | None = None,
    redirects: int = 0,
    max_bytes: int | None = None,
) -> tuple[int, bytes]:
    """The status and body of a GET, or of a POST of `body`. Without `tls`, the system's CAs are trusted.

    `timeout` is for each wait, and with `max_bytes` also for the whole body.
    """
    deadline = time.monotonic() + timeout
    try:
        with _pool(url, tls) as pool:
            method = "GET" if body is None else "POST"
            reply = pool.request(
                method,
                url,
                body,
                headers=headers,
                timeout=timeout,
                retries=False,
                redirect=False,
                preload_content=False,
            )
            with reply:
                if not (redirects and (location := reply.get_redirect_location())):
                    return reply.status, reply.read() if max_bytes is None else _read(reply, max_bytes, deadline)
        target = urljoin(url, location)
    except (urllib3.exceptions.HTTPError, OSError, ValueError) as error:
        raise RequestError(error) from None
    # Followed here, since the next address may need another proxy. It gets no credentials.
    public = {name: value for name, value in headers.items() if name != "Authorization"}
    return request(target, timeout=timeout, headers=public, tls=tls, redirects=redirects - 1, max_bytes=max_bytes)


def _read(reply: urllib3.BaseHTTPResponse, max_bytes: int, deadline: float) -> bytes:
    """A body that trickles in never times out by itself."""
    body = bytearray()
    while len(body) < max_bytes and (part := reply.read1(min(max_bytes - len(body), 1 << 16))):
        if time.monotonic() > deadline:
            raise TimeoutError
        body += part
    return bytes(body)


def basic_auth(credentials: str) -> str:
    """The value of an Authorization header for USER:PASSWORD. In UTF-8, where urllib3 would use Latin-1."""
    return "Basic " + base64.b64encode(credentials.encode()).decode()


def _pool(url: str, tls: ssl.SSLContext | None) -> urllib3.PoolManager:
    target = urlsplit(url)
    if target.scheme == "https":
        tls = tls or ssl.create_default_context()
    # urllib3 checks the host name itself if the context does not.
    options: dict[str, Any] = {"assert_hostname": False} if tls and not tls.check_hostname else {}
    if not (address := getproxies().get(target.scheme)) or proxy_bypass(target.netloc):
        return urllib3.PoolManager(ssl_context=tls, **options)
    proxy = urllib3.util.parse_url(address if "://" in address else f"http://{address}")
    login = {"Proxy-Authorization": basic_auth(unquote(proxy.auth))} if proxy.auth else None
    return urllib3.ProxyManager(proxy.url, proxy_headers=login, ssl_context=tls, **options)
