"""The 1D functions of time that a recipe reads from a window of trace."""

from typing import NamedTuple

import numpy as np

from repcam.motion.trace import AREA, CENTROID_X, CENTROID_Y, VARIANCE_X, VARIANCE_Y
from repcam.recognition.features import regions
from repcam.recognition.recipe import Function


class Group(NamedTuple):
    """Signals that a recipe names together."""

    rows: tuple[int, ...]
    """Their places among the trace's moments, or among the regions' signals."""
    partners: tuple[int, ...]
    """Which of the group each one becomes in a mirror..."""
    signs: tuple[int, ...]
    """...and with what sign."""
    floor: float
    """An amplitude too small to mean anything."""


def _rows(first: int, count: int) -> tuple[int, ...]:
    return tuple(range(first, first + count))


MIRRORED_REGIONS = (2, 1, 0, 5, 4, 3, 8, 7, 6)
GROUPS = {
    "centroid": Group((CENTROID_X, CENTROID_Y), (0, 1), (-1, 1), 1e-3),
    "variance": Group((VARIANCE_X, VARIANCE_Y), (0, 1), (1, 1), 1e-4),
    "shape": Group(_rows(regions.SHAPE, 6), _rows(0, 6), (1, -1, 1, 1, 1, -1), 0.01),
    "flow": Group(_rows(regions.FLOW, 6), _rows(0, 6), (-1, 1, -1, 1, -1, 1), 0.005),
    "regional_flow": Group(
        _rows(regions.REGIONAL_FLOW, 18),
        MIRRORED_REGIONS + tuple(9 + region for region in MIRRORED_REGIONS),
        (-1,) * 9 + (1,) * 9,
        0.003,
    ),
    "regional_area": Group(_rows(regions.REGIONAL_AREA, 9), MIRRORED_REGIONS, (1,) * 9, 0.003),
}


def held(moments: np.ndarray) -> np.ndarray:
    """(column, frame) from (frame, column). A frame with no moving pixel keeps the moments before it."""
    moving = moments[:, AREA] > 0
    source = np.maximum.accumulate(np.where(moving, np.arange(len(moving)), moving.argmax()))
    return moments[source].T.astype(np.float64)


def apply_function(signals: np.ndarray, function: Function) -> np.ndarray:
    """The papers' f(t), its direction f_d(t) or its speed f_s(t), along each row. Both are 0 at first."""
    if function == "location":
        return signals
    change = np.diff(signals, prepend=signals[:, :1])
    return np.sign(change) if function == "direction" else np.abs(change)
