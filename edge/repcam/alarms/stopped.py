"""Tells that a zone has stood for too long.

The time runs from the end of its last cycle, by the cycle's own time, or from when the camera began to see
or the shift began, if that is later. A short time unseen only halts it. Two things are not taken for
standing. A running bout gets two cycles for its next one. And since a restart is recognised some cycles late,
motion in the zone holds the alarm back until that many could have been made.
Motion never clears the alarm: only a counted cycle does.
"""

import math
import statistics
from collections import deque

from repcam.config.schema import ZoneConfig
from repcam.events import Cycle, Uncounted
from repcam.journal.history.facts import BRIDGED_S

_RECOGNISED_WITHIN = 4  # cycles: three to be sure, and the one under way
_RECENT = 5


class Standstill:
    def __init__(self) -> None:
        self._times: deque[float] = deque(maxlen=_RECENT)
        self._since_t, self._worked_t, self._moved_t = 0.0, -math.inf, -math.inf
        self._seen_t: float | None = None

    @property
    def cycle_s(self) -> float | None:
        return statistics.median(self._times) if self._times else None

    def add(self, cycle: Cycle) -> None:
        self._worked_t = max(self._worked_t, cycle.ended_t)
        if cycle.count > 1:
            self._times.append(cycle.ended_t - cycle.began_t)

    def add_uncounted(self, work: Uncounted) -> None:
        self._worked_t = max(self._worked_t, work.ended_t)

    def restart(self, t: float) -> None:
        """Nothing before this time counts as standing."""
        self._since_t = t

    def see(self, t: float, moved_t: float) -> None:
        self._seen_t, self._moved_t = t, max(self._moved_t, moved_t)

    def resume(self, t: float, stood_s: float = 0.0) -> None:
        """The camera sees again. `stood_s` is what an earlier run has left."""
        if self._seen_t is not None:
            stood_s = self.stood_s(self._seen_t) if 0 <= t - self._seen_t <= BRIDGED_S else 0.0
        self._since_t, self._worked_t = t - stood_s, -math.inf
        self._moved_t = t if stood_s else -math.inf  # it may have restarted unseen

    def stood_s(self, t: float) -> float:
        return max(t - max(self._worked_t, self._since_t), 0.0)

    def is_overdue(self, t: float, zone: ZoneConfig, *, running: bool) -> bool:
        if not (limit_s := zone.down_after_s):
            return False
        # With nothing to go by, a cycle may be as long as the limit allows.
        cycle_s = self.cycle_s or zone.cycle_s or zone.ideal_cycle_s or limit_s / 2
        if running:
            limit_s = max(limit_s, 2 * cycle_s)
        if t - self._moved_t < cycle_s:
            limit_s += _RECOGNISED_WITHIN * cycle_s
        return self.stood_s(t) > limit_s
