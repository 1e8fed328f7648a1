"""Keeps other sites out: their requests, their frames, and their names pointed at this device."""

import ipaddress
import socket
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from repcam.config.schema import WebConfig
from repcam.web.refusal import RefusalError

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob:; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
# No one can register a name under these, so no site can rebind one.
_PRIVATE_DOMAINS = ("", ".local", ".lan", ".home", ".home.arpa", ".internal", ".localdomain")
# Another site cannot send these without first asking for leave, which is never given.
_BODY_TYPES = ("application/json", "application/octet-stream")


def check_request(method: str, path: str, headers: Mapping[str, str], config: WebConfig) -> None:
    host = headers.get("Host", "")
    if not _is_ours(host, config):
        raise RefusalError(
            "This device does not go by that name. Open it by its address, or add the name to web.names.", 421
        )
    origin, site = headers.get("Origin"), headers.get("Sec-Fetch-Site", "none")
    foreign = (origin and origin.partition("://")[2] != host) or site not in ("none", "same-origin")
    if foreign and path.startswith("/api/"):
        raise RefusalError("Requests from other sites are refused.", 403)
    if method not in ("GET", "HEAD") and headers.get("Content-Type", "").partition(";")[0] not in _BODY_TYPES:
        raise RefusalError(f"A change must be sent as {' or '.join(_BODY_TYPES)}.", 415)


def own_names(config: WebConfig) -> list[str]:
    full = socket.gethostname()
    short = full.partition(".")[0]
    names = ["localhost", full, *(short + domain for domain in _PRIVATE_DOMAINS), config.host, *config.names]
    return list(dict.fromkeys(name.lower().rstrip(".") for name in names))


def is_address(name: str) -> bool:
    with suppress(ValueError):
        return bool(ipaddress.ip_address(name))
    return False


def _is_ours(host: str, config: WebConfig) -> bool:
    try:
        name = (urlsplit(f"//{host}").hostname or "").rstrip(".")
    except ValueError:
        return False
    return is_address(name) or name in own_names(config)
