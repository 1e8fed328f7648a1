"""Frames from a camera that serves MJPEG over HTTP or HTTPS, such as an ESP32-CAM."""

import queue
import threading
import time
import urllib.request
from contextlib import suppress
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse
from string import punctuation
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit

from repcam.sources import tls
from repcam.sources.camera import OPEN_S, CameraError, CameraLoginError, Drops, Frames
from repcam.sources.jpeg import JpegDecoder
from repcam.sources.login import Login, UnknownLoginError
from repcam.sources.multipart import Part, split_parts

_WAITING = 16  # pictures
_CHUNK = 1 << 16
_UNKNOWN_LOGIN = "asks for a login of an unknown kind; set it to Basic, or to Digest with MD5"


def read_mjpeg(url: str, fingerprint: str | None, drops: Drops, *, colour: bool) -> Frames:
    response = _request(url, fingerprint)
    parts: queue.Queue[Part] = queue.Queue(_WAITING)
    done = threading.Event()
    # A thread of its own, so that a picture's time is that of its arrival however busy we are.
    receiver = threading.Thread(
        target=_receive, args=(response, parts, drops, done), name="mjpeg", daemon=True
    )
    receiver.start()
    decoder, good_at = JpegDecoder(colour=colour), time.monotonic()
    try:
        while time.monotonic() - good_at < OPEN_S:
            try:
                t, jpeg = parts.get(timeout=0.1)
            except queue.Empty:
                if not receiver.is_alive() and parts.empty():
                    raise CameraError("the HTTP camera ended its stream; check the camera") from None
                continue
            if frame := decoder.decode(jpeg, t):
                yield frame
                good_at = time.monotonic()
        raise CameraError("the HTTP camera sends no pictures that can be decoded; check it and the network")
    finally:
        done.set()


def _receive(response: HTTPResponse, parts: "queue.Queue[Part]", drops: Drops, done: threading.Event) -> None:
    with response, suppress(OSError, HTTPException, ValueError):
        for part in split_parts(iter(lambda: b"" if done.is_set() else response.read1(_CHUNK), b"")):
            if parts.full():
                with suppress(queue.Empty):
                    parts.get_nowait()
                    drops.count += 1
            parts.put(part)


def _request(url: str, fingerprint: str | None) -> HTTPResponse:
    cause: str | None  # None if the login is refused
    try:
        response = _open(url, fingerprint)
    except HTTPError as error:
        cause = _explain_status(error.code)
    except OSError as error:
        inner = error.reason if isinstance(error, URLError) else error
        cause = tls.explain(inner) if isinstance(inner, OSError) else _UNKNOWN_LOGIN
    except (UnknownLoginError, ValueError):  # the second, of a challenge that cannot be read
        cause = _UNKNOWN_LOGIN
    except HTTPException:
        cause = "does not answer in HTTP; check the port, and whether it is http or https"
    else:
        if response.headers.get_content_maintype() == "multipart":
            return response
        response.close()
        cause = "has no MJPEG stream at that path; look it up in the manual (an ESP32-CAM's is :81/stream)"
    # Raised out here because urllib's error, which would be chained to it, may hold the URL.
    raise CameraError(f"the HTTP camera {cause}") if cause else CameraLoginError("the HTTP camera")


def _open(url: str, fingerprint: str | None) -> HTTPResponse:
    """With no proxy and no redirect, so that the password goes to the camera alone."""
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    opener = urllib.request.OpenerDirector()
    if parts.username is not None:
        opener.add_handler(Login(origin, unquote(parts.username), unquote(parts.password or "")))
    for handler in (
        _Handler(fingerprint),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.HTTPDefaultErrorHandler(),
    ):
        opener.add_handler(handler)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return opener.open(origin + quote(target, safe=punctuation), timeout=OPEN_S)


class _TlsConnection(HTTPConnection):
    default_port = 443

    def __init__(self, fingerprint: str | None, host: str, timeout: float) -> None:
        super().__init__(host, timeout=timeout)
        self._fingerprint = fingerprint

    def connect(self) -> None:
        self.sock = tls.connect(self.host, self.port, self._fingerprint)


class _Handler(urllib.request.HTTPHandler):
    https_request = urllib.request.HTTPHandler.http_request

    def __init__(self, fingerprint: str | None) -> None:
        super().__init__()
        self._fingerprint = fingerprint

    def https_open(self, request: urllib.request.Request) -> HTTPResponse:
        return self.do_open(partial(_TlsConnection, self._fingerprint), request)


def _explain_status(status: int) -> str | None:
    if status in (401, 403):
        return None
    if status in (400, 404):
        return "has no stream at that path; look the path up in the camera's manual"
    if 300 <= status < 400:
        return "redirects to another address; put that one in `source`"
    return f"answers with status {status}; close its other viewers, or restart it"
