"""Counts what cross-validation made of each class."""

import math
from collections import Counter
from typing import NamedTuple

from msgspec import Struct

from repcam.events import IDLE, UNKNOWN
from repcam.recognition.model import IGNORE, Activity
from repcam.training.examples import Example
from repcam.training.validate import Outcome
from repcam.training.verdict.trial import Trial

ENOUGH_CLIPS = 5
"""With fewer, one clip moves a class's share by a quarter or more."""
_Z = 1.96


class ClassScore(Struct, frozen=True):
    name: str
    clips: int
    tested: int
    named: int
    """Given their own name; for `_ignore`, given none."""
    started: int
    """Through `run`, started under their own name and no other; for `_ignore`, started nothing."""
    nearest: int | None
    """Nearer to their own activity than to any other, at whatever distance."""
    answers: dict[str, int]
    """Its row of the confusion matrix, without the zeros."""
    motion: str

    @property
    def is_few(self) -> bool:
        return self.tested < ENOUGH_CLIPS


class Range(NamedTuple):
    low: float
    high: float


def score_classes(trial: Trial) -> list[ClassScore]:
    """By name, with `_ignore` last."""
    examples, outcomes, model = trial.examples, trial.outcomes, trial.model
    sizes = Counter(example.clip.activity for example in examples)
    activities, scores = {activity.name: activity for activity in model.activities}, []
    for name in sorted(sizes, key=lambda name: (name == IGNORE, name)):
        own = [outcome for outcome in outcomes if outcome.truth == name]
        scores.append(
            ClassScore(
                name,
                sizes[name],
                len(own),
                sum(map(is_right, own)),
                sum(starts_rightly(trial, outcome.example) for outcome in own),
                None if name == IGNORE else sum(outcome.nearest == name for outcome in own),
                dict(Counter(outcome.answer for outcome in own).most_common()),
                "to turn away" if name == IGNORE else _motion(activities[name]),
            )
        )
    return scores


def is_right(outcome: Outcome) -> bool:
    return outcome.answer in ((UNKNOWN, IDLE) if outcome.truth == IGNORE else (outcome.truth,))


def starts_rightly(trial: Trial, example: Example) -> bool:
    clip = example.clip
    return trial.started[clip.name] == ([] if clip.activity == IGNORE else [clip.activity])


def likely_range(right: int, tested: int) -> Range:
    """Wilson's 95% interval, which stays wide when all of a few clips are right."""
    middle = right + _Z**2 / 2
    half = _Z * math.sqrt(right * (tested - right) / tested + _Z**2 / 4)
    return Range(*(round(abs(middle + side * half) / (tested + _Z**2), 4) for side in (-1, 1)))


def _motion(activity: Activity) -> str:
    if activity.travels:
        return "crosses the picture"
    if activity.rest_s:
        return "single strokes"
    return f"{activity.cadence_hz:.2f} Hz" if activity.cadence_hz else "no rhythm"
