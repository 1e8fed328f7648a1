"""Cuts an MJPEG stream (multipart/x-mixed-replace) into its pictures.

Cameras misstate their boundaries and lengths, so neither is used: a picture begins wherever a blank line is
followed by JPEG's opening bytes. It runs to the next one, since a decoder ignores what follows its end.
"""

import re
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_START = re.compile(rb"\n\r?\n(?=\xff\xd8\xff)")
_STAMP = re.compile(rb"X-Timestamp: *(\d+\.\d+)", re.IGNORECASE)
_HEADER_BYTES = 256
_MAX_BYTES = 8 << 20


class Part(NamedTuple):
    t: float
    """By the camera's clock if it sends X-Timestamp, which is free of Wi-Fi's jitter; else on arrival."""
    jpeg: bytes


def split_parts(chunks: Iterable[bytes]) -> Iterator[Part]:
    """Ends early if the stream holds no pictures."""
    pending, t = bytearray(), None
    for chunk in chunks:
        searched = max(len(pending) - 5, 0)  # a start may straddle two chunks
        pending += chunk
        while start := _START.search(pending, searched):
            before, searched = bytes(pending[: start.end()]), 0
            del pending[: len(before)]
            if t is not None:
                yield Part(t, before)
            stamps = _STAMP.findall(before[-_HEADER_BYTES:])
            t = float(stamps[-1]) if stamps else time.monotonic()
        if len(pending) > _MAX_BYTES:
            return
