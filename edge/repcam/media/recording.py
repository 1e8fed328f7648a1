"""Writes frames as an H.264 clip that keeps their true times."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain
from pathlib import Path

import av
import numpy as np

from repcam.sources.frame import Frame, Rect

_TICK = Fraction(1, 90_000)
# Fast enough for a Zero 2 W, and fine enough to keep the sensor's noise, which the daemon will see too.
_ENCODING = {"preset": "ultrafast", "crf": "18"}


def write_clip(path: Path, frames: Iterable[Frame], region: Rect) -> None:
    """`frames` carry colour. If they end in an error, the clip holds those before it."""
    frames = iter(frames)
    if (first := next(frames, None)) is None:
        return
    draft = path.with_name(f".{path.name}.part")  # hidden, so that `build` never meets half a file
    written = False
    try:
        with av.open(f"file:{draft}", "w", format="mp4") as container:
            stream = container.add_stream("libx264", rate=30, options=_ENCODING)
            stream.height, stream.width = (side // 2 * 2 for side in _crop(first, region).shape[:2])
            stream.pix_fmt, stream.time_base, stream.codec_context.time_base = "yuv420p", _TICK, _TICK
            try:
                for frame in chain([first], frames):
                    pixels = np.ascontiguousarray(_crop(frame, region)[: stream.height, : stream.width])
                    picture = av.VideoFrame.from_ndarray(pixels, format="bgr24")
                    picture.pts, picture.time_base = round((frame.t - first.t) / _TICK), _TICK
                    container.mux(stream.encode(picture))
            finally:
                container.mux(stream.encode(None))
                written = True
    finally:
        if written:
            draft.replace(path)
        draft.unlink(missing_ok=True)


def _crop(frame: Frame, region: Rect) -> np.ndarray:
    assert frame.colour is not None
    return frame.colour[region.slices(*frame.colour.shape[:2])]
