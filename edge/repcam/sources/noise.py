"""A sensor's noise, as the sign that a picture of a still scene is live.

Compression leaves little of it, so it is judged against what the stream showed while things moved.
"""

import statistics
from collections import deque

import numpy as np

_TILE = 10  # samples
_LEFT = 0.1  # of the earlier noise, that a live picture keeps
_PLAIN = 0.02  # the share of samples changed: noise that no encoder makes of a frozen picture


class Noise:
    def __init__(self) -> None:
        self._earlier = deque([0.0], maxlen=9)
        self._now: deque[float] = deque(maxlen=32)

    def note_motion(self) -> None:
        self._now.clear()

    def measure_beside(self, change: np.ndarray, moved: np.ndarray) -> None:
        """In the quietest tiles where nothing has `moved`: a plain belt changes the others as noise does."""
        rows, columns = (size // _TILE for size in change.shape)
        shape, whole = (rows, _TILE, columns, _TILE), np.s_[: rows * _TILE, : columns * _TILE]
        shares = (change[whole] > 0).reshape(shape).mean(axis=(1, 3))
        if (still := shares[~moved[whole].reshape(shape).any(axis=(1, 3))]).size:
            self._earlier.append(float(np.sort(still)[still.size // 8]))

    def add_still(self, change: np.ndarray) -> None:
        self._now.append(np.count_nonzero(change) / change.size)

    @property
    def was_plain(self) -> bool:
        """Whether it would be missed."""
        return statistics.median(self._earlier) > _PLAIN

    @property
    def goes_on(self) -> bool:
        return statistics.median(self._now) > min(_LEFT * statistics.median(self._earlier), _PLAIN)
