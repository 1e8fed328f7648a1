"""Sorts bouts that have no names into groups of the same work.

Average linkage: each bout begins as a group, and the two groups whose bouts are nearest in the mean are
joined, until none are nearer than two bouts of one activity usually are.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from repcam.motion.trace import EVERYWHERE, Box, Trace
from repcam.recognition.features.describe import Describer
from repcam.recognition.recipe import DEFAULT

SAME_WORK = 0.9
"""Two bouts of one activity before one camera usually have vectors closer than this."""
_describer = cache(Describer)


def bout_vector(trace: Trace, box: Box = EVERYWHERE) -> np.ndarray:
    """`trace` is one bout, and distance is Euclidean."""
    describe = _describer(DEFAULT)
    return (describe(trace, box) / describe.scales() / np.sqrt(describe.size)).astype(np.float32)


def vector_size() -> int:
    return _describer(DEFAULT).size


def group_bouts(vectors: Sequence[np.ndarray], same: float = SAME_WORK) -> list[list[int]]:
    """The largest group first, and in each the most typical bout first."""
    if not vectors:
        return []
    points = np.array(vectors)
    distances = np.array([np.linalg.norm(points - point, axis=1) for point in points], np.float64)
    linkage = distances + np.diag(np.full(len(points), np.inf))
    groups = {index: [index] for index in range(len(points))}
    while linkage.min() < same:
        kept, joined = divmod(int(linkage.argmin()), len(points))
        sizes = len(groups[kept]), len(groups[joined])
        linkage[kept] = linkage[:, kept] = np.average(linkage[[kept, joined]], axis=0, weights=sizes)
        linkage[joined] = linkage[:, joined] = np.inf
        groups[kept] += groups.pop(joined)
    return [
        sorted(group, key=lambda index: distances[index, group].sum())
        for group in sorted(groups.values(), key=len, reverse=True)
    ]


def halves(vectors: Sequence[np.ndarray]) -> list[list[int]]:
    """Parts two or more bouts where that leaves least spread, along the axis on which they differ most."""
    points = np.array(vectors) - np.mean(vectors, axis=0)
    along = np.linalg.eigh(points @ points.T)[1][:, -1]
    order, left = along.argsort(), np.arange(1, len(points))
    cut = 1 + int((along[order].cumsum()[:-1] ** 2 / (left * left[::-1])).argmax())
    return sorted((sorted(part.tolist()) for part in np.split(order, [cut])), key=len, reverse=True)


def spread(group: Sequence[int], most: int) -> list[int]:
    """Some of a group, from its most typical bout to its least."""
    return [
        group[place] for place in np.linspace(0, len(group) - 1, min(len(group), most)).round().astype(int)
    ]
