"""Sorts bouts that have no names into groups of the same work.

Average linkage: each bout begins as a group, and the two groups whose bouts are nearest in the mean are
joined, until none are nearer than two bouts of one activity usually are.
"""

from collections.abc import Sequence

import numpy as np

from repcam.training.teach import SAME_WORK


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


def spread(group: Sequence[int], most: int) -> list[int]:
    """Some of a group, from its most typical bout to its least."""
    return [
        group[place] for place in np.linspace(0, len(group) - 1, min(len(group), most)).round().astype(int)
    ]
