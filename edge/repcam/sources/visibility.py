"""Tells a picture of something from the picture of a dark room or a covered lens."""

from typing import Literal

import numpy as np

from repcam.sources.frame import Frame

Blindness = Literal["dark", "covered"]

_ROWS, _COLUMNS = 12, 16
_SAMPLES = 10  # along a block's side: averaging 100 pixels hides the noise of full gain
_DARK_LEVEL = 20
_NO_DETAIL, _SURE_DETAIL = 4, 8  # between them lie both a bare lawn and a covered lens at full gain
_INK, _PRINT_EDGES = 50, 8  # print has this many edges in a row, each of this contrast


def blindness(frame: Frame) -> Blindness | None:
    """Both tests go by the best block of the picture, so one lit machine in a dark hall is enough."""
    height, width = frame.luma.shape
    step = max(min(height // _ROWS, width // _COLUMNS) // _SAMPLES, 1)
    pixels = frame.luma[::step, ::step]
    if pixels.shape[0] < _ROWS or pixels.shape[1] < _COLUMNS:
        return None
    rows = np.arange(_ROWS + 1) * pixels.shape[0] // _ROWS
    columns = np.arange(_COLUMNS + 1) * pixels.shape[1] // _COLUMNS
    sums = np.add.reduceat(np.add.reduceat(pixels, rows[:-1], 0, np.uint32), columns[:-1], 1)
    blocks = sums / np.outer(np.diff(rows), np.diff(columns))
    # Network cameras print their clock along the top or bottom edge, covered or not.
    for band, first, last in ((0, 0, rows[1]), (-1, rows[-2], rows[-1])):
        blocks[band, _printed(frame.luma[first * step : last * step : step])] = np.nan
    if not frame.full_range:
        blocks = (blocks - 16) * (255 / 219)
    if np.nanmax(blocks) < _DARK_LEVEL:
        return "dark"
    # Second differences, because light through a cloth makes a smooth slope.
    detail = max(np.nanmax(np.abs(np.diff(blocks, 2, axis=axis))) for axis in (0, 1))
    if detail >= _SURE_DETAIL:
        return None
    # Noise alone gives about 0.7 of the mean step between neighbouring pixels.
    grain = np.abs(np.diff(pixels.astype(np.int16))).mean()
    return "covered" if detail < max(_NO_DETAIL, grain) else None


def _printed(band: np.ndarray) -> np.ndarray:
    """Which of a band's blocks hold print or adjoin it. Print has many sharp edges, and a part has few."""
    reach = max(band.shape[1] // 640, 1)  # larger pictures have softer edges
    slopes = np.diff(band[:, ::reach].astype(np.int16))
    signs = np.sign(slopes) * (np.abs(slopes) > _INK)
    edges = (signs[:, 1:] != 0) & (signs[:, 1:] != signs[:, :-1])
    places = np.nonzero(edges[edges.sum(axis=1) >= _PRINT_EDGES])[1] + 1
    inked = np.bincount(places * _COLUMNS // slopes.shape[1], minlength=_COLUMNS)
    return np.convolve(inked, np.ones(3), "same") > 0
