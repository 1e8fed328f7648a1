"""The classifiers that the first paper sets against its own, each choosing its settings without the test."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from repcam.training.examples import Example
from repcam.training.folds import split
from repcam.training.train import Trained

_INNER_FOLDS = 5

_Rival = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]
"""From training points, their names and new points to the new points' names."""


def _neighbours(k: int, points: np.ndarray, names: np.ndarray, new: np.ndarray) -> np.ndarray:
    return KNeighborsClassifier(min(k, len(points)), weights="distance").fit(points, names).predict(new)


def _bayes(points: np.ndarray, names: np.ndarray, new: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):  # a single clip has no variance
        return GaussianNB().fit(points, names).predict(new)


def _average_link(points: np.ndarray, names: np.ndarray, new: np.ndarray) -> np.ndarray:
    classes, apart = np.unique(names), cdist(new, points)
    return classes[np.argmin([apart[:, names == name].mean(axis=1) for name in classes], axis=0)]


RIVALS: dict[str, list[_Rival]] = {
    "k nearest neighbours": [partial(_neighbours, k) for k in (1, 3, 5, 9)],
    "naive Bayes": [_bayes],
    "average link": [_average_link],
}


def rival_names(
    rival: str, trained: Trained, training: Sequence[Example], tests: Sequence[Example]
) -> list[str]:
    """It works in the space in which `trained` measures distance."""
    names = np.array([example.clip.activity for example in training])
    folds = list(split(training, _INNER_FOLDS))

    def points(examples: Sequence[Example], choice: int) -> np.ndarray:
        return trained.model.classifier.place(np.concatenate([e.rows[choice].whole for e in examples]))

    def right(setting: tuple[int, _Rival]) -> int:
        known, predict = points(training, setting[0]), setting[1]
        return sum(int((predict(known[a], names[a], known[b]) == names[b]).sum()) for a, b in folds)

    choice, predict = max(product(range(len(training[0].rows)), RIVALS[rival]), key=right)
    return predict(points(training, choice), names, points(tests, choice)).tolist()
