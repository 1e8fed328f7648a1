"""Suggests where to cut a cycle into steps: before each reach, which is a large movement and its return."""

from itertools import pairwise

import numpy as np

from repcam.motion.trace import COLUMN, DIRECTIONS, HEADINGS, ROW, Trace

_PATCHES = 4  # to each side of the picture
_VALLEY = 0.25  # of the lower peak beside it: less motion parts two movements
_OPPOSED = 0.3  # the least cosine between a movement and its return, with its sign turned
_LARGE = 0.4  # of the net flow of the larger movements


def suggest_cuts(cycle: Trace, most: int) -> list[float]:
    """By the trace's clock. A single reach is cut at its turn."""
    if not len(cycle.cells):
        return []
    counts = cycle.cells[:, DIRECTIONS : DIRECTIONS + len(HEADINGS)].astype(float)
    rows, columns = (cycle.cells[:, [ROW, COLUMN]].astype(int) * _PATCHES // cycle.grid).T
    flow = np.zeros((len(cycle.moments), _PATCHES, _PATCHES, 2))
    samples = np.repeat(np.arange(len(flow)), np.diff(cycle.offsets))
    np.add.at(flow, (samples, rows, columns), counts @ np.array(HEADINGS))
    edges = _valleys(np.linalg.norm(flow.reshape(len(flow), -1), axis=1))
    moves = np.array([flow[first:last].sum(axis=0).ravel() for first, last in pairwise(edges)])
    sizes = np.linalg.norm(moves, axis=1)
    large = np.flatnonzero(sizes >= _LARGE * np.sqrt(sizes**2 @ sizes**2 / (sizes @ sizes + 1e-9))).tolist()
    reaches: dict[int, int] = {}  # the movement back, by the one out
    for product, out, back in sorted((moves[a] @ moves[b], a, b) for a, b in pairwise(large)):
        if product < -_OPPOSED * sizes[out] * sizes[back] and not {out, back} & {*reaches, *reaches.values()}:
            reaches[out] = back
    cuts = sorted(reaches)[1:] if len(reaches) > 1 else [*reaches.values()]
    return sorted(float(cycle.times[edges[one]]) for one in sorted(cuts, key=lambda one: -sizes[one])[:most])


def _valleys(speeds: np.ndarray) -> list[int]:
    """The samples at which movements begin, and the end."""
    edges, peak, low = [0], 0.0, 0
    for at, speed in enumerate(speeds.tolist()):
        if speeds[low] < _VALLEY * min(peak, speed):
            edges.append(low + 1)
            peak = 0.0
        if speed >= peak or speed <= speeds[low]:
            peak, low = max(peak, speed), at
    return [*edges, len(speeds)]
