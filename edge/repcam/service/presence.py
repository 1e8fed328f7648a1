"""Whether anything moves in a zone, with no regard to rhythm or name.

A part of the zone must move at two looks in a row. One look alone is a glitch of the stream or a jolt.
"""

import math

import numpy as np

_SHARE, _LEAST_PIXELS = 0.001, 12
_HOLD_S = 1.0  # bridges the turning points of a movement


class Presence:
    def __init__(self) -> None:
        self.moved_t = -math.inf
        self._moved_before = False

    def look(self, t: float, mask: np.ndarray) -> None:
        moves = bool(np.count_nonzero(mask) >= max(_SHARE * mask.size, _LEAST_PIXELS))
        if moves and (self._moved_before or self.is_moving(t)):
            self.moved_t = t
        self._moved_before = moves

    def is_moving(self, t: float) -> bool:
        return t - self.moved_t < _HOLD_S
