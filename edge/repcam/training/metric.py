"""Learns the space in which the default recipe measures distance.

It is linear discriminant analysis that drops no dimension, since untaught motion differs in the others.
What varies within an activity is whitened, with shrinkage, and what lies between activities is stretched.
Other motion pulls the centre toward itself, so that even a single activity has an outside.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from repcam.recognition.classifier import Classifier
from repcam.recognition.metric import Metric
from repcam.training.examples import Rows

_SHRINKAGE = 0.3  # of the covariance toward its mean diagonal, since there are fewer clips than features
_STRETCH = 2.5  # of the directions in which classes differ
_MOST_AXES = 256  # that are whitened; beyond them, shrinkage leaves little to do
_RIDGE = 3.0
_OTHERS_AS_CLASSES = 2  # their weight in the centre
_OTHERS_AS_VARIATION = 0.2  # of their spread, which is whitened too: what all motion varies in says little


def learn_space(
    rows: Sequence[Rows],
    labels: np.ndarray,
    ignored: int | None,
    scales: np.ndarray | None,
    others: np.ndarray,
) -> Classifier:
    """Its radii are all 1. `ignored` is the label of the class to turn away, `scales` each feature's
    expected spread, and `others` the features of other motion, if the recipe has any."""
    classes = int(labels.max()) + 1
    # Motion to turn away is no one thing, so its spread says nothing of what varies within an activity.
    wanted = [label for label in range(classes) if label != ignored] or [0]
    views = [
        np.concatenate(
            [
                part
                for clip, own_label in zip(rows, labels, strict=True)
                if own_label == label
                for part in (clip.whole, clip.windows, clip.varied)
            ]
        )
        for label in wanted
    ]
    metric = _metric(views, scales, others)
    members = [
        clip.windows if label == ignored else (clip.whole + clip.windows.mean(axis=0)) / 2
        for clip, label in zip(rows, labels, strict=True)
    ]
    owners = np.repeat(labels, [len(points) for points in members])
    order = np.argsort(owners, kind="stable")
    points, owners = metric.place(np.concatenate(members)[order]), owners[order].astype(np.int32)
    space = Classifier(points, owners, np.ones(classes), metric)
    return replace(space, weights=_weights(space.votes(points), np.eye(classes)[owners]))


def _weights(votes: np.ndarray, is_own: np.ndarray) -> np.ndarray:
    """By ridge regression, scaled so that on average a member gets one whole vote for its own class."""
    weights = np.linalg.solve(votes + _RIDGE * np.eye(len(votes)), is_own)
    own_votes = (votes @ weights * is_own).sum(axis=0) / is_own.sum(axis=0)
    return (weights / np.maximum(own_votes, 1e-3)).astype(np.float32)


def _metric(views: list[np.ndarray], scales: np.ndarray | None, others: np.ndarray) -> Metric:
    """`views` has the features of each class."""
    means = np.array([own.mean(axis=0) for own in views])
    deviations = np.concatenate(
        [
            (own - mean) / np.float32(len(own) * len(views)) ** 0.5
            for own, mean in zip(views, means, strict=True)
        ]
    )
    centre, variance = means.mean(axis=0), np.square(deviations).sum(axis=0) + means.var(axis=0)
    if len(others):
        variance += np.square(others - centre).mean(axis=0) / len(means)
        middle = others.mean(axis=0)
        centre += (middle - centre) * _OTHERS_AS_CLASSES / (len(means) + _OTHERS_AS_CLASSES)
        deviations = np.vstack([deviations, (others - middle) * (_OTHERS_AS_VARIATION / len(others) ** 0.5)])
    elif len(means) == 1:
        centre = np.zeros_like(centre)
    if scales is not None:
        variance = (variance + scales**2) / 2
    spread = np.sqrt(variance + 1e-6 * variance.mean() + 1e-20).astype(np.float32)
    deviations /= spread
    means = (means - centre) / spread

    floor = _SHRINKAGE / (1 - _SHRINKAGE) * np.square(deviations).sum() / len(spread) + 1e-4
    variances, axes = _principal_axes(deviations, _MOST_AXES)
    beyond = means - means @ axes.T @ axes
    axes = np.vstack(
        [axes, _principal_axes(beyond, len(spread) - len(axes), 1e-4 * np.square(means).sum())[1]]
    )
    whitening = np.ones(len(axes))
    whitening[: len(variances)] = np.sqrt(floor / (floor + variances))
    between = _principal_axes(means @ axes.T * whitening, len(means))[1]
    same = np.eye(len(axes))
    mixing = whitening[:, None] * (same + (_STRETCH - 1) * between.T @ between) - same
    return Metric(centre, spread, axes, mixing.astype(np.float32))


def _principal_axes(rows: np.ndarray, most: int, least: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """The sums of squares along them, and the axes, largest first; found in the smaller of the two spaces."""
    is_wide = len(rows) < rows.shape[1]
    sums, vectors = np.linalg.eigh(rows @ rows.T if is_wide else rows.T @ rows)
    kept = np.flatnonzero(sums > max(1e-5 * sums.max(initial=0), least))[::-1][:most]
    sums, axes = sums[kept], vectors[:, kept].T
    return sums, axes @ rows / np.sqrt(sums)[:, None] if is_wide else axes
