"""Turns one template's passes into spans of time, and keeps the last few."""

import math
from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.memory import Kept
from repcam.cycles.span import Span
from repcam.cycles.template import STATES
from repcam.events import REPEATING


class Counted(NamedTuple):
    kept: Kept
    span: Span
    is_sure: bool
    """It is plainly a cycle of that template."""
    edges: np.ndarray
    similarity: float
    """Those of its pass."""
    is_first: bool
    """Since a long rest."""


class Track:
    def __init__(self, kept: Kept, slot: int, lane: int) -> None:
        self.kept, self.slot, self.lane = kept, slot, lane
        self.passes: deque[np.ndarray] = deque(maxlen=tuned.YOUNG)
        self.last: Span | None = None
        self.spell = self.unreviewed = self.sure = 0
        """Passes since its last long rest, since it last learnt, and in an unbroken run of sure ones."""
        self.warm_s = 0.0
        self._periods_s: deque[float] = deque(maxlen=tuned.LOOK_BACK)

    @property
    def counted(self) -> float:
        """The position at which its last pass ended."""
        return self.passes[-1]["edges"][-1] if self.passes else 0.0

    def is_warm(self, t: float) -> bool:
        return bool(self.last and t < self.last.ended_t + self.warm_s)

    def add(self, one: np.ndarray, times: list[float], net: int) -> Counted:
        """`times` are those of the pass's edges."""
        kept, template, last = self.kept, self.kept.template, self.last
        # What little moves at the end of one cycle may be taken for the first states of the next.
        hold_s = max(tuned.PAUSE_CYCLES * template.period_s, tuned.PAUSE_S)
        began_t, ended_t = -_end([-t for t in times[6::-1]], hold_s), _end(times[-7:], math.inf)
        similarity, size = float(one["similarity"]), float(one["size"])
        if last:
            self._periods_s.append(ended_t - last.ended_t)
        # The pace of the last two cycles tells what to expect: the same stroke may come at another rate.
        period_s = min([*self._periods_s][-2:]) if len(self._periods_s) > 1 else template.period_s
        longest_s = max([period_s, *(one for one in self._periods_s if one < tuned.WARM_CYCLES * period_s)])
        pause_s = max(tuned.PAUSE_CYCLES * max(period_s, longest_s - (ended_t - began_t)), tuned.PAUSE_S)
        self.warm_s = tuned.WARM_CYCLES * max(period_s, template.period_s)

        if not last or began_t - last.ended_t > self.warm_s:
            self.spell = self.unreviewed = 0
        follows = (
            self.passes
            and 0 < one["sample"] - self.passes[-1]["sample"] < (size + 1 - tuned.COVERED) * STATES
        )
        # Few cycles were shown, so their likeness is only a guess, and a low one.
        is_sure = similarity > max(tuned.SURE * template.likeness, tuned.ALIKE * kept.is_shown)
        self.sure = (self.sure * bool(follows) + 1) * is_sure
        if self.sure > tuned.MOST_STEPS:
            kept.is_whole = True
        self.spell, self.unreviewed = self.spell + 1, self.unreviewed + 1
        self.passes.append(one)
        likeness = min(template.likeness, 1.0)
        self.last = Span(
            REPEATING,
            began_t,
            max(ended_t, began_t),
            likeness,
            pause_s,
            template.box,
            self.lane,
            min(similarity / likeness, 1.0),
            size,
            kept.number,
            resumed_t=max((then for t, then in pairwise(times) if then - t > hold_s), default=-math.inf),
            net=net,
        )
        return Counted(kept, self.last, is_sure, one["edges"], similarity, self.spell == 1)

    def stand_in(self, edges: np.ndarray, times: np.ndarray) -> Counted:
        """For a cycle that was found without a pass."""
        kept, template = self.kept, self.kept.template
        pause_s = max(tuned.PAUSE_CYCLES * template.period_s, tuned.PAUSE_S)
        span = Span(
            REPEATING,
            times[0],
            times[-1],
            min(template.likeness, 1.0),
            pause_s,
            template.box,
            self.lane,
            template=kept.number,
        )
        return Counted(kept, span, True, edges, template.likeness, False)


def _end(times: list[float], hold_s: float) -> float:
    """Of a pass whose last seven edges have these times. A rest in its last two states lies after its end,
    and so does one of over `hold_s` in the others."""
    steps_s = [later - earlier for earlier, later in pairwise(times)]
    usual_s = sorted(steps_s)[3]
    rest = next((k for k in range(-6, 0) if steps_s[k] > (4 * usual_s if k >= -2 else hold_s)), None)
    return times[-1] if rest is None else times[rest - 1] + usual_s / 2
