"""Cross-validation. Each fold trains afresh, radii and open settings included, without its test clips."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from repcam.bundle.read import Accuracy
from repcam.events import IDLE
from repcam.recognition.model import IGNORE, Model
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, Rows
from repcam.training.folds import split
from repcam.training.train import Trained, train

BUILD_FOLDS, EVALUATE_FOLDS = 5, 20


class Outcome(NamedTuple):
    """What a model that never saw this clip made of it."""

    example: Example
    nearest: str
    """As `classify --closed-set` answers."""
    answer: str
    """As `classify` answers: an activity, `unknown` or `idle`."""
    confidence: float
    """In `nearest`."""
    relative_distance: float
    """From `nearest`, in its radii."""
    windows: list[str]
    """The nearest activity in each of the shorter windows that `run` would take."""
    relative_distances: dict[str, float]
    """From each class that the model knew, in that class's radii."""

    @property
    def truth(self) -> str:
        return self.example.clip.activity


def trained_folds(
    examples: Sequence[Example],
    recipe: Recipe,
    folds: int,
    fit: Callable[[Sequence[Example], Recipe], Trained] = train,
) -> Iterator[tuple[Trained, list[Example]]]:
    """Each fold's model, with the left-out examples of the classes that it knows."""
    for kept, left_out in split(examples, folds):
        training = [examples[i] for i in kept]
        known = {example.clip.activity for example in training if example.work.wholes}
        if known - {IGNORE}:
            yield (
                fit(training, recipe),
                [examples[i] for i in left_out if examples[i].clip.activity in known],
            )


def cross_validate(examples: Sequence[Example], recipe: Recipe, folds: int = EVALUATE_FOLDS) -> list[Outcome]:
    """In the order of the clips' names. A clip has none if its class has no other to train on."""
    outcomes = [
        judge(trained, example)
        for trained, tests in trained_folds(examples, recipe, folds)
        for example in tests
    ]
    return sorted(outcomes, key=lambda outcome: outcome.example.clip.name)


def judge(trained: Trained, example: Example) -> Outcome:
    model, rows = trained.model, example.rows[trained.choice]
    distances = model.classifier.distances(rows.whole[0])
    answer = model.name(model.classifier.decide(distances)) if example.work.wholes else IDLE
    verdict = model.closed_verdict(distances)
    nearest = model.activities[verdict.label].name
    windows, relative_distances = (
        _window_names(trained, rows),
        _relative_distances(model, rows.whole[0], distances),
    )
    return Outcome(
        example, nearest, answer, verdict.confidence, verdict.relative_distance, windows, relative_distances
    )


def accuracy(outcomes: Sequence[Outcome]) -> Accuracy | None:
    """Over the clips of activities; None if none could be tested."""
    tested = [outcome for outcome in outcomes if outcome.truth != IGNORE]
    if not tested:
        return None
    nearest = sum(outcome.nearest == outcome.truth for outcome in tested)
    named = sum(outcome.answer == outcome.truth for outcome in tested)
    return Accuracy(len(tested), round(nearest / len(tested), 4), round(named / len(tested), 4))


def _relative_distances(model: Model, features: np.ndarray, distances: np.ndarray) -> dict[str, float]:
    classifier = model.classifier
    if classifier.metric is None:  # its distances are shares of a class, so take the nearest member's
        apart = np.linalg.norm(classifier.members - features, axis=1)
        distances = np.array([apart[classifier.labels == label].min() for label in range(len(distances))])
    return {a.name: float(d / a.radius) for a, d in zip(model.activities, distances, strict=True)}


def _window_names(trained: Trained, rows: Rows) -> list[str]:
    model = trained.model
    return [
        model.activities[model.closed_verdict(row).label].name
        for row in model.classifier.distances(rows.windows)
    ]
