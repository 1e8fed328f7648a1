"""Tells from the `source` setting which kind of source is meant."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from repcam.errors import InputError

_ALLOWED = "allowed: picamera, /dev/videoN, an rtsp://, rtsps://, http:// or https:// URL, or a video file"


@dataclass(frozen=True)
class Source:
    kind: Literal["picamera", "v4l2", "rtsp", "http", "file"]
    address: str = field(repr=False)

    def __str__(self) -> str:
        # Cameras take their password in any part of the URL, so none of it is shown.
        return f"the {self.kind.upper()} camera" if self.kind in ("rtsp", "http") else self.address


def parse_source(text: str, folder: Path) -> Source:
    """A relative file is looked for in `folder`."""
    if text == "picamera":
        return Source("picamera", text)
    if text.startswith(("/dev/video", "/dev/v4l/")):
        return Source("v4l2", text)
    if scheme := re.match(r"(rtsp|http)s?://", text, re.IGNORECASE):
        _check_url(text, scheme[0].lower())
        return Source(
            "rtsp" if scheme[1].lower() == "rtsp" else "http", scheme[0].lower() + text[scheme.end() :]
        )
    path = folder / text
    if re.search(r"\w\w:/|@|=", text) and not path.exists():
        raise InputError(f"source is no file or known URL (not shown, in case of a password); {_ALLOWED}")
    if not path.exists():
        raise InputError(f"source is {text!r}, but there is no such file as {path}; {_ALLOWED}")
    return Source("file", str(path))


def _check_url(url: str, scheme: str) -> None:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")  # as the resolver will
        sound = host and parts.port != 0 and url.count("@") == parts.netloc.count("@")
    except ValueError:
        sound = False
    if not sound:
        raise InputError(
            f"source is not of the form {scheme}USER:PASSWORD@HOST:PORT/PATH; "
            "in a password write / as %2F, ? as %3F, # as %23, @ as %40 and % as %25"
        )
