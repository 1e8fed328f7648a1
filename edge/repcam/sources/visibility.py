"""Tells a picture of something from the picture of a dark room or a covered lens."""

from typing import Literal

import numpy as np

from repcam.sources.frame import Frame

Blindness = Literal["dark", "covered"]

_ROWS, _COLUMNS = 12, 16
_SAMPLES = 10  # along a block's side: averaging 100 pixels hides the noise of full gain
_DARK_LEVEL = 20
_NO_DETAIL, _SURE_DETAIL = 4, 8  # between them lie both a bare lawn and a covered lens at full gain


def blindness(frame: Frame) -> Blindness | None:
    """Both tests go by the best block of the picture, so one lit machine in a dark hall is enough."""
    height, width = frame.luma.shape
    step = max(min(height // _ROWS, width // _COLUMNS) // _SAMPLES, 1)
    pixels = frame.luma[::step, ::step]
    tall, wide = pixels.shape[0] // _ROWS, pixels.shape[1] // _COLUMNS
    if not tall or not wide:
        return None
    bands = pixels[: tall * _ROWS, : wide * _COLUMNS].reshape(_ROWS, tall, -1).sum(axis=1, dtype=np.uint32)
    # Network cameras print their clock along the top or bottom edge, covered or not.
    blocks = bands[1:-1].reshape(_ROWS - 2, _COLUMNS, wide).sum(axis=2) / (tall * wide)
    if not frame.full_range:
        blocks = (blocks - 16) * (255 / 219)
    if blocks.max() < _DARK_LEVEL:
        return "dark"
    # Second differences, because light through a cloth makes a smooth slope.
    detail = max(np.abs(np.diff(blocks, 2, axis=axis)).max() for axis in (0, 1))
    if detail >= _SURE_DETAIL:
        return None
    # Noise alone gives about 0.7 of the mean step between neighbouring pixels.
    grain = np.abs(np.diff(pixels.astype(np.int16))).mean()
    return "covered" if detail < max(_NO_DETAIL, grain) else None
