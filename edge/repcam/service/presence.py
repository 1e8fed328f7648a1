"""Whether anything moves in a zone, with no regard to rhythm or name.

A part of the zone must move at five of the last six looks, since a torn frame or a jolt shows at up to
four. Less is enough to keep it moving.
"""

import math
from collections import deque

import numpy as np

_SHARE, _LEAST_PIXELS = 0.001, 12
_LOOKS, _TO_BEGIN, _TO_GO_ON = 6, 5, 2
_HOLD_S = 1.0  # bridges the turning points of a movement


class Presence:
    def __init__(self) -> None:
        self.stirred_t = self._moved_t = -math.inf
        """`stirred_t` is the last look with any motion, however brief."""
        self._looks: deque[bool] = deque(maxlen=_LOOKS)

    def look(self, t: float, mask: np.ndarray) -> None:
        self._looks.append(bool(np.count_nonzero(mask) >= max(_SHARE * mask.size, _LEAST_PIXELS)))
        if not self._looks[-1]:
            return
        self.stirred_t = t
        if sum(self._looks) >= (_TO_GO_ON if self.is_moving(t) else _TO_BEGIN):
            self._moved_t = t

    def is_moving(self, t: float) -> bool:
        return t - self._moved_t < _HOLD_S
