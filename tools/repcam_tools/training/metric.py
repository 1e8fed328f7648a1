"""Learns the space in which the default recipe measures distance."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from repcam.classifier import Classifier
from repcam_tools.training.examples import Rows

K = dict(shrink=0.35, boost=2.5, prior=0.5, stranger=1.0, member=0.5)


def learn_space(
    rows: Sequence[Rows], labels: np.ndarray, scales: np.ndarray | None, ignored: int | None
) -> Classifier:
    """Whitens what varies within a class, and stretches what lies between classes. Its radii are all 1.

    No dimension is dropped, as linear discriminant analysis would: unknown motion differs in the others.
    `scales` is each feature's expected spread, and `ignored` the label of the class to turn away.
    """
    classes = int(labels.max()) + 1
    size = rows[0].whole.shape[1]
    means, within = np.zeros((classes, size)), np.zeros((size, size))
    # Motion to turn away is no one thing, so its spread says nothing of what varies within an activity.
    wanted = [label for label in range(classes) if label != ignored] or [0]
    for label in wanted:
        clips = [rows[i] for i in np.flatnonzero(labels == label)]
        own = np.concatenate(
            [part for clip in clips for part in (clip.whole, clip.whole, clip.windows, clip.varied)]
        )
        means[label] = own.mean(axis=0)
        own -= means[label].astype(np.float32)
        within += own.T @ own / (len(own) * len(wanted))
    means = means[wanted]

    # Strangers stand in for the classes that a small bundle lacks, so that even one class has an outside.
    strangers = np.concatenate([clip.strangers for clip in rows])
    centre, variance = means.mean(axis=0), within.diagonal() + means.var(axis=0)
    if len(strangers):
        variance = variance + np.square(strangers - centre).mean(axis=0) / len(means)
        centre = (means.sum(axis=0) + K["stranger"] * strangers.mean(axis=0)) / (len(means) + K["stranger"])
    elif len(means) == 1:
        centre = np.zeros(size)
    if scales is not None:
        variance = (1 - K["prior"]) * variance + K["prior"] * scales**2
    spread = np.sqrt(variance + 1e-6 * variance.mean() + 1e-20)

    within /= np.outer(spread, spread)
    within = (1 - K["shrink"]) * within + (K["shrink"] * within.trace() / size + 1e-4) * np.eye(size)
    whitening = solve_triangular(cholesky(within), np.eye(size)) / spread[:, None]
    _, lengths, between = np.linalg.svd((means - centre) @ whitening, full_matrices=False)
    between = between[lengths > 1e-6 * lengths[0]]
    projection = whitening + (K["boost"] - 1) * (whitening @ between.T) @ between

    space = Classifier(
        np.empty((0, size)),
        labels,
        np.ones(classes),
        centre.astype(np.float32),
        projection.astype(np.float32),
    )
    members = [
        clip.windows
        if label == ignored
        else K["member"] * clip.whole + (1 - K["member"]) * clip.windows.mean(axis=0)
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
