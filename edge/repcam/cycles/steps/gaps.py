"""The times at which the work could not be seen. A cycle that one has cut cannot be judged."""

import math
from collections import deque

from repcam.cycles.span import Span

_NEAR_S = 0.5
_NOTICED_S = 3.0  # it can take so long to tell that sight is lost, or for work to go on once it is back


class Gaps:
    def __init__(self, began_t: float) -> None:
        self._gaps = deque([(began_t, began_t)], maxlen=16)

    @property
    def last_t(self) -> float:
        return self._gaps[-1][1]

    def add(self, since_t: float, until_t: float = math.inf) -> None:
        """With no end, it lasts until sight is regained."""
        if since_t < self.last_t + 2 * _NEAR_S:
            since_t = min(self._gaps.pop()[0], since_t)
        self._gaps.append((since_t, until_t))

    def regain(self, t: float) -> None:
        if self.last_t == math.inf:
            self.add(t, t)

    def lie_within(self, span: Span) -> bool:
        return any(
            span.began_t + _NEAR_S < until and since < span.ended_t - _NEAR_S for since, until in self._gaps
        )

    def have_cut(self, span: Span) -> bool:
        inside = span.inside
        before_s, after_s = (
            _NOTICED_S if inside.left_out and inside.planned[end] in inside.left_out else _NEAR_S
            for end in (0, -1)
        )
        return any(
            since_t - after_s < span.ended_t and span.began_t < until_t + before_s
            for since_t, until_t in self._gaps
        )
