"""Leaves out people who walk by in front of a belt.

They reach farther along the line and past it than its items have, at a speed of their own. A large parcel
keeps pace with the belt; and if the belt has changed its speed too, the next ones show that.
"""

import statistics
from collections import deque
from collections.abc import Iterable, Iterator

from repcam.cycles.line import parameters as tuned
from repcam.cycles.line.runs import Crossing


class Passers:
    def __init__(self) -> None:
        self._items: deque[Crossing] = deque(maxlen=tuned.USUAL_OF)
        self._held: deque[Crossing] = deque(maxlen=tuned.NEW_JOB)

    def without(self, crossings: Iterable[Crossing]) -> Iterator[Crossing]:
        for crossing in crossings:
            if not crossing.speed:
                yield crossing
            elif self._is_an_item(crossing):
                self._items.append(crossing)
                self._held.clear()
                yield crossing
            else:
                self._held.append(crossing)
                velocities = [_velocity(one) for one in self._held]
                is_even = max(velocities) - min(velocities) < tuned.EVEN * crossing.speed
                is_forward = crossing.side * sum(one.side for one in self._items) > 0
                if is_even and is_forward and len(self._held) == tuned.NEW_JOB:
                    self._items = deque(self._held, tuned.USUAL_OF)
                    self._held.clear()
                    yield from self._items

    @property
    def usual_reach(self) -> float:
        """Of the larger items, but for the few that passed together with someone and have his."""
        reaches = sorted(one.reach for one in self._items)
        return reaches[-1 - len(reaches) // 4] if reaches else 0.0

    def _is_an_item(self, crossing: Crossing) -> bool:
        if not self._items or crossing.reach <= tuned.WIDER * self.usual_reach:
            return True
        ratio = _velocity(crossing) / statistics.median_low(map(_velocity, self._items))
        return 1 / tuned.SAME_SPEED < ratio < tuned.SAME_SPEED


def _velocity(crossing: Crossing) -> float:
    return crossing.side * crossing.speed
