"""Gives motion a name from a bundle, over several windows, so that one odd window decides nothing."""

from typing import NamedTuple

import numpy as np

from repcam.events import UNKNOWN
from repcam.motion.trace import Trace
from repcam.recognition.model import Activity, Model, Window

_NEWEST = 0.5  # the newest window's share in the running mean


class Decision(NamedTuple):
    name: str
    """An activity, or `unknown`."""
    nearest: Activity
    relative_distance: float
    """From `nearest`, in its radii."""
    confidence: float
    streak: int
    """How many windows in a row have led to this name."""
    latest: str
    """The name by the newest window alone."""


class Namer:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._labels = {activity.name: label for label, activity in enumerate(model.activities)}
        self.forget()

    def forget(self) -> None:
        self._distances: np.ndarray | None = None
        self._last, self._streak = UNKNOWN, 0

    def judge(self, trace: Trace, window: Window, if_known: bool = False) -> Decision:
        """With `if_known`, a window that fits no activity changes nothing."""
        model = self._model
        distances = model.distances(trace, window)
        latest = model.classifier.decide(distances)
        if if_known and model.name(latest) == UNKNOWN:
            return Decision(
                UNKNOWN, model.activities[latest.label], latest.relative_distance, 0.0, 0, UNKNOWN
            )
        verdict = latest
        if self._distances is not None:
            distances = self._distances + _NEWEST * (distances - self._distances)
            verdict = model.classifier.decide(distances)
        self._distances, name = distances, model.name(verdict)
        self._last, self._streak = name, self._streak + 1 if name == self._last else 1
        nearest = model.activities[verdict.label]
        return Decision(
            name, nearest, verdict.relative_distance, verdict.confidence, self._streak, model.name(latest)
        )

    def relative_distance(self, name: str) -> float:
        """How far out the windows so far lie from this activity, in its radii."""
        if self._distances is None:
            return 0.0
        return self._model.classifier.relative_distance(self._distances, self._labels[name])
