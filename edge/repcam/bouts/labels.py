"""Names one spell of a mover's cycles, and goes on checking the name."""

import math
from collections import deque
from typing import NamedTuple

from repcam.cycles import parameters as tuned
from repcam.cycles.span import Span
from repcam.cycles.track import Counted
from repcam.events import REPEATING, UNKNOWN
from repcam.motion.trace import Box, RecentTrace
from repcam.recognition.model import Model
from repcam.recognition.movers import movers
from repcam.recognition.naming import FAR, Decision, Namer
from repcam.recognition.windows import WINDOW_CYCLES, last_window

_UNSURE_S, _SETTLED_S, _LONGEST_S = 0.9, 2.5, 30.0  # from window to window
_KEPT_CYCLES = 200  # the published method's window can hold this many


class Explanation(NamedTuple):
    """Why repeating motion started a bout, or did not."""

    began_t: float
    ended_t: float
    cycles: int
    box: Box
    name: str | None
    """Under which it was last reported, if it was."""
    nearest: str | None
    """The bundle's nearest class, which may be `_ignore`."""
    radii: float | None
    """From `nearest`: inside is below 1."""
    confidence: float


class Label:
    def __init__(self, model: Model | None, first: Counted, expected: str | None) -> None:
        """`expected` is the name of the work that it follows without a pause."""
        kept, span, is_sure = first[:3]
        self._are_sure = deque([is_sure], maxlen=5)
        # A cycle that is plainly its template's has the template's name, until the classifier says otherwise.
        self._known = kept.name if kept.name != UNKNOWN and is_sure else None
        self._model, self._namer = model, Namer(model, self._known or expected) if model else None
        self._cycles, self._began_t, self._count, self._judged = [span], span.began_t, 1, 0
        self._judged_t, self._wait_s = -math.inf, 0.0
        self.kept, self.held = kept, deque([span], maxlen=1024)
        self.decision: Decision | None = None
        self.reported: str | None = None
        self.beside = 0
        """Its cycles that ran beside another mover's bout."""
        self.refused_t = -math.inf
        """Up to when its cycles have been told as work that is not reported."""

    @property
    def last(self) -> Span:
        return self._cycles[-1]

    @property
    def pause_s(self) -> float:
        """The rest that ends the spell. An activity of single strokes may rest for long."""
        return max(self.last.pause_s, self._model.rest_of(self.name()) if self._model else 0)

    def name(self, is_over: bool = False) -> str | None:
        """None while its cycles must wait. Once the spell is over, no more evidence will come."""
        if self._model is None:
            return REPEATING
        if (decision := self.decision) is None:
            return self._known
        # A lesson shows the classifier only one pace, so it must know better to overrule the shown cycle.
        if self.kept.is_shown and decision.radii >= 1 and 2 * sum(self._are_sure) > len(self._are_sure):
            return self.kept.name
        if is_over:
            return decision.name or UNKNOWN
        return None if decision.in_doubt else decision.name

    def add(self, counted: Counted) -> bool:
        """Unless it begins another spell. While there is no name, single strokes may be far apart."""
        kept, span, is_sure = counted[:3]
        is_same = kept is self.kept or self._model is None or (kept.name and kept.name == self.name())
        if not is_same or span.began_t - self.last.ended_t > self.pause_s * (
            1 if self.name() else tuned.FORGOTTEN
        ):
            return False
        self._cycles.append(span)
        del self._cycles[: -_KEPT_CYCLES if self._model else -1]
        self.kept, self._count = kept, self._count + 1
        self.held.append(span)
        self._wait_s = self._wait_s if is_sure or self._are_sure[-1] else min(self._wait_s, _SETTLED_S)
        self._are_sure.append(is_sure)
        return True

    def judge(self, recent: RecentTrace, t: float, is_over: bool) -> None:
        """If a window is due. They come ever more seldom while the name holds and the cycles match well."""
        is_due = self._count >= WINDOW_CYCLES and t >= self._judged_t + self._wait_s
        if not (
            self._model
            and self._namer
            and self._judged < self._count
            and (is_due or (is_over and not self.name()))
        ):
            return
        windows = movers(recent.trace, last_window(self._cycles, self._model.recipe, t))
        decision = self.decision = self._namer.judge(recent.trace, *windows, is_sure=self._are_sure[-1])
        name = self.name()
        is_settled = decision.radii > FAR if name == UNKNOWN else bool(name)
        growth = 3 if is_settled and name == UNKNOWN else 2 * bool(name)  # a late refusal would cost more
        self._wait_s = min(max(growth * self._wait_s, _SETTLED_S if is_settled else _UNSURE_S), _LONGEST_S)
        self._judged, self._judged_t = self._count, t
        self.kept.is_doubted = self.kept.is_shown and name != self.kept.name
        if name and self._are_sure[-1] and not self.kept.is_shown:
            self.kept.name = name
        while self.held and self.held[0].began_t + self.held[0].ended_t < 2 * decision.since_s:
            self.held.popleft()  # from before a change of work

    def explanation(self) -> Explanation:
        last, decision = self.last, self.decision
        seen = self._began_t, last.ended_t, self._count, last.box, self.reported
        if decision is None:
            return Explanation(*seen, None, None, last.confidence)
        return Explanation(*seen, decision.nearest.name, decision.radii, decision.confidence)
