"""Tells motion that crosses the picture from motion on the spot."""

import numpy as np

from repcam.motion.trace import EVERYWHERE, Trace
from repcam.recognition.features.regions import frame_moments

WINDOW_S = 1.2
_STRAIGHT = 0.8  # of the centroid's variance, that a steady speed must explain
_SIZES_PER_S = 1.0


def sample_moments(trace: Trace) -> np.ndarray:
    """(sample, 6): the sums of 1, x, y, xx, yy and xy over the moving pixels, in cells."""
    return frame_moments(trace.offsets, trace.cells, EVERYWHERE, 1)[:, :6]


def travel_speed(times: np.ndarray, moments: np.ndarray) -> float:
    """Sideways, in the subject's own sizes a second; 0 unless it goes steadily one way."""
    moving = moments[:, 0] > 0
    if moving.sum() < max(4, 0.4 * len(moving)):
        return 0.0
    times, (area, x, y, xx, yy, _) = times[moving], moments[moving].T
    weights = area / area.sum()
    t, across = times - weights @ times, x / area - x.sum() / area.sum()
    shared, spread_t = weights @ (t * across), weights @ (t * t) + 1e-9
    size = np.sqrt(max((xx - x * x / area + yy - y * y / area).sum() / area.sum(), 0) / 2 + 0.1)
    speed = float(shared / spread_t / size)
    is_straight = shared * shared > _STRAIGHT * spread_t * (weights @ (across * across))
    return speed if is_straight and abs(speed) > _SIZES_PER_S else 0.0


def is_travelling(window: Trace) -> bool:
    return travel_speed(window.times[1:], sample_moments(window)) != 0
