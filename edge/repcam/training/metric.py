"""Learns the space in which the default recipe measures distance."""

from collections.abc import Sequence

import numpy as np

from repcam.recognition.classifier import Classifier
from repcam.training.examples import Rows

_SHRINKAGE = 0.3  # of the covariance toward its mean diagonal, since there are fewer clips than features
_STRETCH = 2.5  # of the directions in which classes differ: more tolerates more, and turns less away


def learn_space(
    rows: Sequence[Rows], labels: np.ndarray, scales: np.ndarray | None, ignored: int | None
) -> Classifier:
    """Whitens what varies within a class, and stretches what lies between classes. Its radii are all 1.

    No dimension is dropped, as linear discriminant analysis would: unknown motion differs in the others.
    `scales` is each feature's expected spread, and `ignored` the label of the class to turn away.
    """
    classes = int(labels.max()) + 1
    size = rows[0].whole.shape[1]
    means, deviations = np.zeros((classes, size)), []
    # Motion to turn away is no one thing, so its spread says nothing of what varies within an activity.
    wanted = [label for label in range(classes) if label != ignored] or [0]
    for label in wanted:
        clips = [clip for clip, own_label in zip(rows, labels, strict=True) if own_label == label]
        own = np.concatenate(
            [part for clip in clips for part in (clip.whole, clip.whole, clip.windows, clip.varied)]
        )
        means[label] = own.mean(axis=0)
        deviations.append((own - means[label].astype(np.float32)) / np.float32(len(own) * len(wanted)) ** 0.5)
    stacked = np.concatenate(deviations)
    means, within = means[wanted], stacked.T @ stacked

    # Strangers stand in for the classes that a small bundle lacks, so that even one class has an outside.
    strangers = np.concatenate([clip.strangers for clip in rows])
    centre, variance = means.mean(axis=0), within.diagonal() + means.var(axis=0)
    if len(strangers):
        variance = variance + np.square(strangers - centre).mean(axis=0) / len(means)
        centre = (means.sum(axis=0) + strangers.mean(axis=0)) / (len(means) + 1)
    elif len(means) == 1:
        centre = np.zeros(size)
    if scales is not None:
        variance = (variance + scales**2) / 2
    spread = np.sqrt(variance + 1e-6 * variance.mean() + 1e-20)

    within /= np.outer(spread, spread).astype(np.float32)
    np.fill_diagonal(within, within.diagonal() + _SHRINKAGE / (1 - _SHRINKAGE) * within.trace() / size + 1e-4)
    projection = np.linalg.inv(np.linalg.cholesky(within)).T / spread[:, None].astype(np.float32)
    _, lengths, between = np.linalg.svd((means - centre).astype(np.float32) @ projection, full_matrices=False)
    between = between[lengths > 1e-4 * lengths[0]]
    projection += (_STRETCH - 1) * (projection @ between.T) @ between

    space = Classifier(
        np.empty((0, size)),
        labels,
        np.ones(classes),
        centre.astype(np.float32),
        np.ascontiguousarray(projection),
    )
    members = [
        clip.windows if label == ignored else (clip.whole + clip.windows.mean(axis=0)) / 2
        for clip, label in zip(rows, labels, strict=True)
    ]
    owners = np.repeat(labels, [len(points) for points in members])
    order = np.argsort(owners, kind="stable")
    return Classifier(
        space.place(np.concatenate(members)[order]),
        owners[order].astype(np.int32),
        space.radii,
        space.centre,
        space.projection,
    )
