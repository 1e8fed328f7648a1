"""Tells that an activity has become slow.

It is slow when nearly all of its last dozen cycles exceed a limit, and is back at pace when their median
is halfway back, so that a machine near the limit does not raise one alarm after another. The limit is a
percentage above the ideal. With no ideal it is above the usual pace, which is the median over the last
eight hours of work, and by no less than the usual spread, so that uneven work is not slow by chance.
A new pace that follows a long rest is a new job, with a usual pace of its own.
"""

import statistics
from collections import deque

import msgspec

from repcam.config.schema import ZoneConfig

_WINDOW, _SLOW_OF_WINDOW = 12, 10
_HURRIED = 0.6  # of the ideal
_BLOCK_S, _BLOCKS, _LEAST_BLOCKS = 60.0, 480, 2


class Usual(msgspec.Struct, array_like=True):
    """All that is kept of a pace through a restart."""

    cycle_s: float = 0.0
    spread_s: float = 0.0
    blocks: int = 0


class Pace:
    def __init__(self, usual: Usual) -> None:
        self.usual = usual
        self._window: deque[float] = deque(maxlen=_WINDOW)
        self._block: list[float] = []
        self._block_s, self._last_s = 0.0, usual.cycle_s
        self._before_rest_s: float | None = None
        self._blocks = deque([(usual.cycle_s, usual.spread_s)] * min(usual.blocks, _BLOCKS), _BLOCKS)

    def add(self, cycle_s: float) -> None:
        self._window.append(cycle_s)
        self._block.append(cycle_s)
        self._block_s += cycle_s
        if len(self._block) >= _WINDOW and self._block_s >= _BLOCK_S:
            low, median, high = statistics.quantiles(self._block)
            self._blocks.append((median, high - low))
            self._block, self._block_s = [], 0.0
            median, spread = (round(statistics.median(one), 3) for one in zip(*self._blocks, strict=True))
            self.usual = Usual(median, spread, len(self._blocks))

    def forget_latest(self) -> None:
        self._last_s = self.cycle_s if self._window else self._last_s
        self._window.clear()

    def rest(self) -> None:
        """There has been time to change the job."""
        self.forget_latest()
        self._before_rest_s = self._before_rest_s or self._last_s

    @property
    def cycle_s(self) -> float:
        return statistics.median(self._window)

    def is_hurried(self, zone: ZoneConfig) -> bool:
        """Whether it is too quick to be the work that the ideal is for."""
        ideal_s = zone.ideal_cycle_s
        return bool(ideal_s and len(self._window) >= _WINDOW // 2 and self.cycle_s < _HURRIED * ideal_s)

    def limits(self, zone: ZoneConfig) -> tuple[float, float]:
        """The cycle time that is expected, and that above which a cycle is slow."""
        factor = 1 + zone.slow_percent / 100
        if zone.ideal_cycle_s:
            return zone.ideal_cycle_s, factor * zone.ideal_cycle_s
        usual = self.usual
        return usual.cycle_s, max(factor * usual.cycle_s, usual.cycle_s + usual.spread_s)

    def is_slow(self, zone: ZoneConfig) -> bool | None:
        """None if nothing has been shown either way."""
        if len(self._window) == _WINDOW and not zone.ideal_cycle_s and self._is_new_job(zone):
            self.usual, self._block, self._block_s = Usual(), [*self._window], sum(self._window)
            self._blocks.clear()
            return False
        if len(self._window) < _WINDOW or not (zone.ideal_cycle_s or self.usual.blocks >= _LEAST_BLOCKS):
            return None
        expected_s, limit_s = self.limits(zone)
        if sum(cycle_s > limit_s for cycle_s in self._window) >= _SLOW_OF_WINDOW:
            return True
        return False if self.cycle_s <= (expected_s + limit_s) / 2 else None

    def _is_new_job(self, zone: ZoneConfig) -> bool:
        before_s, self._before_rest_s = self._before_rest_s, None
        if not before_s:
            return False
        near_s = max(zone.slow_percent / 200 * self.cycle_s, self.usual.spread_s)
        return all(abs(self.cycle_s - known_s) > near_s for known_s in (before_s, self.usual.cycle_s))
