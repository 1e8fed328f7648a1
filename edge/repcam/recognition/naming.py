"""Gives one mover's work a name, from the evidence of all its windows so far.

The windows' features are averaged, and the work is named once that mean lies inside a radius. It then keeps
its name. A window that leaps away from the evidence is not averaged in, but kept as a rival: if more like it
follow, the work has changed and the rival becomes the evidence; if not, someone was only passing.
"""

import math
from typing import NamedTuple

import numpy as np

from repcam.events import UNKNOWN
from repcam.motion.trace import Trace
from repcam.recognition.model import Activity, Model
from repcam.recognition.windows import Window

FAR = 1.25
"""Radii beyond which motion is surely something else."""
_LEAP = 0.3  # radii from the evidence to a window that may be other work
_SECOND = 0.85  # radii within which a second guess must lie, since it is a second chance to be wrong too
_MEMORY = 12  # windows, beyond which the oldest fade
_WINDOWS_TO_REFUSE = 3
_WINDOWS_TO_CHANGE = 2
_PASSING_S = 6.0  # for this long, windows that fit no activity may only be spoilt


class Decision(NamedTuple):
    name: str | None
    """An activity; `unknown` if it is refused; None if it is too early to say."""
    nearest: Activity
    radii: float
    """From `nearest`: inside is below 1."""
    confidence: float
    since_s: float = -math.inf
    """When the work last changed. Cycles before that do not have this name."""
    in_doubt: bool = False
    """The newest cycles may be other work."""


class _Evidence(NamedTuple):
    features: np.ndarray
    distances: np.ndarray
    windows: int
    first: Window


class Namer:
    def __init__(self, model: Model, name: str | None = None) -> None:
        """The work is expected to have this `name`, and keeps it unless its first window is far from it."""
        self._model = model
        self._work: _Evidence | None = None
        self._rival: _Evidence | None = None
        self._label = next((i for i, one in enumerate(model.activities) if one.name == name), None)
        self._since_s = -math.inf

    def judge(
        self, trace: Trace, window: Window, other: Window | None = None, *, is_sure: bool = False
    ) -> Decision:
        """`other` is a second guess at the mover. It stands in if it is some activity and `window` none.

        `is_sure` says that the newest cycles are plainly like those before them.
        """
        newest = self._seen(trace, window)
        if other and self._inside(newest) is None:
            second = self._seen(trace, other)
            if (label := self._inside(second)) is not None and self._radii(second, label) < _SECOND:
                newest = second
        work = self._work
        if work and not self._is_other_work(work, newest, is_sure):
            work, self._rival = self._joined(work, newest), None
        elif work is None:
            work, own = newest, self._label
            is_near = own is not None and self._radii(work, own) < FAR and self._inside(work) in (None, own)
            self._label = own if is_near else None
        else:
            rival = self._rival = self._joined(self._rival, newest) if self._rival else newest
            is_known = self._inside(rival) is not None
            if rival.windows >= _WINDOWS_TO_CHANGE and (
                is_known or window.end_s > rival.first.end_s + _PASSING_S
            ):
                if self._decision(work).name:  # or else only a spoilt window came before
                    self._since_s = rival.first.start_s
                work, self._rival, self._label = rival, None, None
        self._work = work
        if self._label is None:
            self._label = self._inside(work)
        return self._decision(work)

    def _seen(self, trace: Trace, window: Window) -> _Evidence:
        features = self._model.describe(trace.between(window.start_s, window.end_s), window.box)
        return _Evidence(features, self._model.classifier.distances(features), 1, window)

    def _joined(self, evidence: _Evidence, newest: _Evidence) -> _Evidence:
        if newest.first.start_s <= evidence.first.start_s:
            return newest  # the first windows of a rhythm grow, and this one holds all the others
        windows = evidence.windows + 1
        features = evidence.features + (newest.features - evidence.features) / min(windows, _MEMORY)
        return _Evidence(features, self._model.classifier.distances(features), windows, evidence.first)

    def _is_other_work(self, work: _Evidence, newest: _Evidence, is_sure: bool) -> bool:
        label, own = self._inside(newest), self._label
        if label == own:
            return False
        if own is None:
            return label is not None and self._radii(work, label) > self._radii(newest, label) + _LEAP
        return (
            self._radii(newest, own)
            > (1 if is_sure and label is None else min(self._radii(work, own), 1)) + _LEAP
        )

    def _inside(self, evidence: _Evidence) -> int | None:
        """The label of the activity that it is, if any."""
        verdict = self._model.classifier.decide(evidence.distances)
        return None if self._model.name(verdict) == UNKNOWN else verdict.label

    def _radii(self, evidence: _Evidence, label: int) -> float:
        return self._model.classifier.relative_distance(evidence.distances, label)

    def _decision(self, work: _Evidence) -> Decision:
        model = self._model
        verdict = model.classifier.decide(work.distances, self._label)
        nearest, confidence = model.activities[verdict.label], verdict.confidence
        name: str | None = nearest.name
        if self._label is None:
            name, confidence = UNKNOWN if work.windows >= _WINDOWS_TO_REFUSE else None, model.doubt(verdict)
        return Decision(
            name, nearest, verdict.relative_distance, confidence, self._since_s, bool(self._rival)
        )
