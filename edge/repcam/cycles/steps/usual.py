"""Tells an odd cycle: one that lies far from the median of the last few, for how much those vary."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from repcam.cycles import parameters as tuned
from repcam.events import Oddity

_NAMES: tuple[Oddity, ...] = "size", "time", "match"
_ENOUGH = 2  # cycles, to say what is usual
_FARTHEST = 0.5  # one cycle adds no more to the spread


class Measures(NamedTuple):
    size: float
    time: float
    """Each as a logarithm. The time leaves out the rest before the cycle."""
    match: float
    strayed: float
    """The share of its script that was left out or done again; 0 if it has none."""
    frames: float
    follows_rest: bool
    """A long one, after which the job may be another."""


class Usual:
    def __init__(self) -> None:
        self._last: deque[tuple[Measures, bool]] = deque(maxlen=tuned.USUAL_CYCLES)
        self._changed = 0  # cycles since a long rest, if all have been odd

    def judge(self, cycles: Sequence[Measures]) -> list[tuple[Oddity, ...]]:
        """The first cycles of new work come together, and are held against each other."""
        found = []
        for place, cycle in enumerate(cycles):
            # Odd cycles would hide the next one. They have a say only once they are as many as the rest.
            last = [one for one, is_odd in self._last if not is_odd]
            last = last if 2 * len(last) > len(self._last) else [one for one, _ in self._last]
            others = [*last, *cycles[place + 1 :]][: tuned.USUAL_CYCLES]
            found.append((*_oddities(cycle, others),))
            self._last.append((cycle, bool(found[-1])))
            is_new = {"size", "time"} & set(found[-1]) and (cycle.follows_rest or self._changed)
            self._changed = self._changed * (not cycle.follows_rest) + 1 if is_new else 0
            while self._changed == _ENOUGH < len(self._last):
                self._last.popleft()
        return found


def _oddities(cycle: Measures, others: Sequence[Measures]) -> Iterator[Oddity]:
    if cycle.strayed > tuned.STRAYED:
        # Slips can be common, so only those that most cycles make are usual.
        usual = median(strays := [0, *(one.strayed for one in others)])
        if cycle.strayed - usual > math.hypot(tuned.STRAYED, 3 * median(abs(one - usual) for one in strays)):
            yield "steps"
    if len(others) < _ENOUGH:
        return
    least = math.hypot(tuned.ODD, tuned.ODD / math.sqrt(len(others)), 1 / max(cycle.frames, 1))
    size = _distance(cycle.size, [one.size for one in others], least)
    time = _distance(cycle.time, [one.time for one in others], least)
    match = _distance(cycle.match, [one.match for one in others], least)
    # Work grows by a hitch or an extra movement far more readily than it shrinks.
    parts = max(-size, size / tuned.ODD_ABOVE), max(-time, time / tuned.ODD_ABOVE), max(-match, 0)
    if (whole := math.hypot(*parts)) > 1:
        yield from (name for name, part in zip(_NAMES, parts, strict=True) if part > whole / 2)


def _distance(value: float, others: Sequence[float], least: float) -> float:
    """From their median, in units of what is allowed."""
    usual = median(others)
    spread = sum([min(abs(one - usual), _FARTHEST) for one in others]) / len(others)
    return (value - usual) / math.hypot(least, tuned.ODD_SPREADS * spread)
