"""Keeping other sites from using the demo's controls through a visitor's browser."""

import ipaddress
from collections.abc import Mapping
from urllib.parse import urlsplit


def refusal(headers: Mapping[str, str], listen: str) -> str | None:
    """Why a POST is refused, if it is."""
    host = headers.get("host", "")
    # A site that points its own name at this machine passes for the same origin, but has to send that name.
    if not _is_ours(_hostname(host), _hostname(listen)):
        return "the controls work only at an IP address, at localhost, or at the name given to --listen"
    if site := headers.get("sec-fetch-site"):
        same_origin = site == "same-origin"
    else:  # browsers send that header only to HTTPS and to loopback; programs send neither
        same_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
    if not same_origin:
        return "the controls work only from the demo's own pages"
    # No form can send this type, and another site's script needs a preflight for it, which is never granted.
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return "send Content-Type: application/json"
    return None


def _hostname(address: str) -> str | None:
    try:
        return urlsplit(f"//{address}").hostname
    except ValueError:
        return None


def _is_ours(name: str | None, listening_at: str | None) -> bool:
    try:
        ipaddress.ip_address(name or "")
    except ValueError:
        return name is not None and name in ("localhost", listening_at)
    return True
