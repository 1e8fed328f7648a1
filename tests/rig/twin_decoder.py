"""The decoder in plain NumPy, on a whole trace at once and with no long rests."""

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


def passes(history, template, threshold, first, tolerance=np.inf, refund=0):
    """The positions at which each pass on the best path began and ended. `first` is a cold start's cost."""
    similarity, edges = similarities(history, template)
    paces = np.log(np.clip(np.diff(history.seconds(edges)) / template.step_s, 0.02, 8))
    # A path is its score and its passes; and within a pass, how it entered, and what it has seen.
    cold, warm, has_counted = (0.0, ()), (-np.inf, ()), False
    states = [(-np.inf, (), (True, np.inf), ())] * STATES
    ends = {}  # the size, pace and wholeness of the pass that ended at each sample
    for sample, row in enumerate(similarity):
        from_cold, from_warm = (cold[0] - first * STATES, cold[1]), (warm[0] - tuned.AGAIN * STATES, warm[1])
        has_counted &= from_warm[0] >= from_cold[0]
        score, path = max(from_cold, from_warm)
        before, below = (
            [
                (score, (*path, sample), (not has_counted, cold[0] if from_cold > from_warm else np.inf), ()),
                *states,
            ],
            (-np.inf, (), (True, np.inf), ()),
        )
        for k, gain in enumerate(row - threshold):
            warped = tuned.WARPED * min(gain, 0) - tuned.WARP
            moves = (before[k], gain, [(1, row[k])]), (states[k], warped, [(0, row[k])]), (below, warped, [])
            below = states[k] = max((was[0] + more, *was[1:3], (*was[3], *seen)) for was, more, seen in moves)
        score, path, (is_first, base), seen = states[-1]
        onward, similar = np.mean(seen, axis=0)
        size = len(seen) / STATES
        now = np.array([np.log(size), paces[path[-1] : sample + 1].mean() + np.log(size), onward * size])
        ends[sample + 1], usual = now, np.array([0, 0, 1])
        last = ends[path[-2]] if base == np.inf and len(path) > 1 else usual
        off, pace = np.minimum(abs(now - usual), abs(now - last))[:2]
        off = max(off, (1 if is_first else min(last[2], 1)) - now[2])
        shape = 2 * max(min(template.likeness, tuned.EXACT) - similar, 0)
        unlike = np.linalg.norm([off, 0.7 * pace * is_first, shape])
        if unlike > tolerance + tuned.PARTLY * (not is_first):
            score = min(score, cold[0] - tuned.WARP)
        elif score > base:
            score += refund * STATES
        warm, done = (warm[0] - tuned.COOL, warm[1]), (score, (*path, sample + 1))
        if score > max(warm[0], from_cold[0]):
            warm, has_counted, cold = done, has_counted or score > cold[0], max(cold, done)
    return edges[np.reshape(cold[1], (-1, 2))]
