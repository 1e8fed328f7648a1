"""Writes a camera's frames as a training clip."""

from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import av
import numpy as np

from repcam.media.h264 import writing_h264
from repcam.rect import Rect
from repcam.sources.frame import Frame

# Fast enough for a Zero 2 W, and fine enough to keep the sensor's noise, which the daemon will see too.
_ENCODING = {"preset": "ultrafast", "crf": "18"}


def write_clip(path: Path, frames: Iterable[Frame], region: Rect) -> None:
    """`frames` carry colour. If they end in an error, the clip holds those before it."""
    frames = iter(frames)
    if (first := next(frames, None)) is None:
        return
    height, width = (side // 2 * 2 for side in _crop(first, region).shape[:2])
    clip = ExitStack()
    write = clip.enter_context(writing_h264(path, _ENCODING))
    try:
        for frame in chain([first], frames):
            pixels = np.ascontiguousarray(_crop(frame, region)[:height, :width])
            write(frame.t - first.t, av.VideoFrame.from_ndarray(pixels, format="bgr24"))
    finally:
        clip.close()  # the writer is not told of the error, so it keeps the file


def _crop(frame: Frame, region: Rect) -> np.ndarray:
    assert frame.colour is not None
    return frame.colour[region.slices(*frame.colour.shape[:2])]
