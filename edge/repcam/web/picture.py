"""The live picture with what moves. A frame is copied only when a viewer waits for one, and never stored."""

import threading
import time
from collections.abc import Iterable, Mapping

import numpy as np
import simplejpeg  # picamera2 has loaded it already, while PyAV or OpenCV would add 15 MB

from repcam.rect import Rect
from repcam.service.zones import Zone
from repcam.sources.frame import Frame
from repcam.web.refusal import RefusalError

FPS, WIDEST = 10, 960
_WAIT_S, _QUALITY = 1.5, 80
_TINT = 84, 176  # Cb and Cr of the page's amber

_Copy = tuple[np.ndarray, bool, list[tuple[Rect, np.ndarray]]]


class Picture:
    def __init__(self) -> None:
        self.wanted = False
        self._lock, self._copied = threading.Lock(), threading.Event()
        self._copy: _Copy | None = None
        self._jpeg, self._made_at = b"", -np.inf

    def take(self, frame: Frame, zones: Iterable[Zone], rects: Mapping[str, Rect]) -> None:
        """On the live path, when `wanted`."""
        step = -(-max(frame.luma.shape) // WIDEST)
        masks = [(rects[zone.name], zone.pipeline.motion_mask()) for zone in zones]
        self._copy, self.wanted = (frame.luma[::step, ::step].copy(), frame.full_range, masks), False
        self._copied.set()

    def jpeg(self) -> bytes:
        """Viewers share one, so five cost the live path no more than one does."""
        asked_at = time.monotonic()
        with self._lock:
            if asked_at - self._made_at > 1 / FPS:
                self._copied.clear()
                self.wanted = True
                copy = self._copy if self._copied.wait(_WAIT_S) else None
                self._jpeg = simplejpeg.encode_jpeg_yuv_planes(*_planes(*copy), _QUALITY) if copy else b""
                self._copy = None
                self._made_at = asked_at if copy else time.monotonic()
            if not self._jpeg:
                raise RefusalError("The camera sends no picture.", 503)
            return self._jpeg


def _planes(luma: np.ndarray, full_range: bool, masks: list[tuple[Rect, np.ndarray]]) -> np.ndarray:
    """YCbCr. The motion is only a colour, so that the picture shows through it."""
    planes = np.full((3, *luma.shape), 128, np.uint8)
    planes[0] = luma if full_range else ((np.arange(256) - 16) * 255 // 219).clip(0, 255)[luma]
    for rect, mask in masks:
        part = planes[:, *rect.slices(*luma.shape)]
        rows, columns = (
            np.arange(to) * size // to for size, to in zip(mask.shape, part.shape[1:], strict=True)
        )
        moving = mask[rows][:, columns]
        part[0, moving] = part[0, moving] // 2 + 96
        part[1, moving], part[2, moving] = _TINT
    return planes
