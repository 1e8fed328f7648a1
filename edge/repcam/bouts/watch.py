"""Keeps one rhythm's name up to date, with a window now and then."""

import math
from collections import deque
from typing import NamedTuple

from repcam.cycles.span import Span
from repcam.events import REPEATING, UNKNOWN
from repcam.motion.trace import EVERYWHERE, Box, RecentTrace
from repcam.recognition.model import Model
from repcam.recognition.movers import movers
from repcam.recognition.naming import FAR, Decision, Namer
from repcam.recognition.windows import WINDOW_S, Window, last_window

_UNSURE_S, _SETTLED_S = 0.9, 2.5  # from window to window
_MOVING_S = 0.4
_KEPT_CYCLES = 200  # the published method's window can hold this many


class Explanation(NamedTuple):
    """Why a rhythm started a bout, or did not."""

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


class Watch:
    def __init__(self, model: Model | None, since_t: float, before: "Watch | None" = None) -> None:
        """`before` watched the same mover until just now."""
        self._model, self.since_t = model, since_t
        self._namer: Namer | None = Namer(model, before._namer if before else None) if model else None
        self._cycles: list[Span] = []
        self._count = self._judged = 0
        self._chosen: list[Window] = []
        self._due_t = -math.inf
        self.decision: Decision | None = None
        self.reported: str | None = None

    @property
    def box(self) -> Box:
        return self._cycles[-1].box if self._cycles else EVERYWHERE

    @property
    def rest_s(self) -> float:
        """How long its activity may rest within a bout."""
        decision = self.decision
        return decision.nearest.rest_s if decision and decision.name not in (None, UNKNOWN) else 0.0

    def name(self, is_over: bool) -> str | None:
        """None while its cycles must wait. Once the rhythm is over, no more evidence will come."""
        decision = self.decision
        if self._model is None:
            return REPEATING
        if decision and is_over:
            return decision.name or UNKNOWN
        return decision.name if decision and not (decision.in_doubt or self._chosen) else None

    def note(self, spans: deque[Span]) -> None:
        """`spans` ends with the rhythm's newest cycles."""
        last = self._cycles[-1] if self._cycles else None
        if spans[-1] is not last:
            new = [span for span in spans if last is None or span.ended_t > last.ended_t]
            self._cycles = [*self._cycles, *new][-_KEPT_CYCLES:]
            self._count += len(new)

    def judge(self, recent: RecentTrace, t: float, is_over: bool) -> bool:
        """Works on a window if one is due, and says whether it did. Choosing it takes a frame of its own."""
        if not (self._model and self._namer):
            return False
        is_urgent = is_over and self.name(is_over=False) is None
        if not self._chosen and self._judged < self._count and (t >= self._due_t or is_urgent):
            self._chosen = movers(recent.trace, last_window(self._cycles, self._model.recipe, t))
            self._judged = self._count
            if not is_over:
                return True
        if not self._chosen:
            return False
        self.decision, self._chosen = self._namer.judge(recent.trace, *self._chosen), []
        name = self.name(is_over=False)
        is_settled = self.decision.radii > FAR if name == UNKNOWN else bool(name)
        self._due_t = t + (_SETTLED_S if is_settled else _UNSURE_S)
        return True

    def is_still_at_work(self, recent: RecentTrace, since_t: float, t: float) -> bool:
        """Whether the motion since `since_t` goes on, and looks like the reported activity."""
        model, trace = self._model, recent.trace
        if not model or self.reported not in model.classes or not len(trace.between(t - _MOVING_S, t).cells):
            return False
        features = model.describe(trace.between(max(since_t, t - WINDOW_S), t), self.box)
        return model.name(model.classifier.decide(model.classifier.distances(features))) == self.reported

    def explanation(self) -> Explanation | None:
        cycles, decision = self._cycles, self.decision
        if not cycles:
            return None
        last = cycles[-1]
        seen = self.since_t, last.ended_t, self._count, last.box, self.reported
        if decision is None:
            return Explanation(*seen, None, None, last.confidence)
        return Explanation(*seen, decision.nearest.name, decision.radii, decision.confidence)
