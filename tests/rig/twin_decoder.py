"""The decoder in plain NumPy, for one template that takes any pace and rest, on a whole trace at once."""

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.lattice import AREA, LIGHT
from repcam.cycles.template import STATES


def features(lattice, motion, focus):
    pooled = (motion * focus) @ lattice.pools
    area = np.linalg.norm(pooled[AREA])
    flow, light = (
        part / (np.linalg.norm(part) + tuned.CANCELLED * area) for part in (pooled[:2], pooled[LIGHT])
    )
    return np.hstack([*flow, tuned.LIGHT_WEIGHT * light, tuned.AREA_WEIGHT * pooled[AREA] / area])


def similarities(history, template):
    """(sample, state), and the positions between the samples."""
    frames, step = np.arange(history.frame + 1.0), template.area.sum() / STATES + 1e-3
    moved = np.append(0, (history.motion(frames)[:, AREA] @ template.focus).astype(float).cumsum())
    edges = np.interp(np.arange(0, moved[-1], step), moved, frames)
    states, mean = template.states
    rows = np.array([features(history.lattice, one, template.focus) for one in history.motion(edges)]) - mean
    return rows / np.linalg.norm(rows, axis=1, keepdims=True) @ states.T, edges


def passes(similarity, threshold, first):
    """The first and last sample of each pass on the best path. `first` is the cost of a cold start."""
    cold, warm, states = (0.0, ()), (-np.inf, ()), [(-np.inf, ())] * STATES
    for sample, gains in enumerate(similarity - threshold):
        score, path = max((cold[0] - first * STATES, cold[1]), (warm[0] - tuned.AGAIN * STATES, warm[1]))
        before, below = [(score, (*path, sample)), *states], (-np.inf, ())
        for k, gain in enumerate(gains):
            warped = tuned.WARPED * min(gain, 0) - tuned.WARP
            moves = (before[k], gain), (states[k], warped), (below, warped)
            below = states[k] = max((score + more, path) for (score, path), more in moves)
        done = states[-1][0], (*states[-1][1], sample)
        warm, cold = max((warm[0] - tuned.COOL, warm[1]), done), max(cold, done)
    return np.reshape(cold[1], (-1, 2))
