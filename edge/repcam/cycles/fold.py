"""Lays passes over each other, state by state. Their mean is a better template than any one of them."""

import math
from statistics import median, median_high, median_low

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import History, motion_between
from repcam.cycles.lattice import AREA, CHANNELS, LIGHT, Lattice
from repcam.cycles.template import FEATURES, STATES, Template, pool, scale
from repcam.jit.kernels import frame_kernel
from repcam.motion.lanes import f32, span

_GAINS = np.array([1, 1, tuned.NODE_LIGHT**2, 0], np.float32)
_STATE = np.arange(STATES)[:, None]
_SQUARES, _WITH_NEXT, _WITH_SECOND, _NET, _NET_SQUARES, _SCRATCH = range(6)


def find_focus(lattice: Lattice, agreement: np.ndarray) -> np.ndarray:
    """From 0 to 1: how well each node has repeated. `agreement` is its shared energy, and all of it."""
    shared, energy = agreement @ lattice.blur
    similarity = np.maximum(shared, 0) / (energy + (0.003 * energy.max() + 1))
    weights = shared * similarity * similarity
    best = max(float(similarity @ weights / (weights.sum() + 1e-9)), 0.2)
    return np.minimum(similarity / (tuned.FOCUSED * best), 1)


class Fold:
    def __init__(self, history: History, passes: np.ndarray, old: Template) -> None:
        """`passes`, two or more, are those of the template `old`."""
        lattice, n, edges = history.lattice, len(passes), np.ascontiguousarray(passes["edges"])
        self.history, self.passes, self.edges, self.times = history, passes, edges, history.seconds(edges)
        steps, sums = (
            np.zeros((4 * STATES, CHANNELS * lattice.nodes), f32),
            np.zeros((6, CHANNELS * lattice.nodes), f32),
        )
        rows, weights = np.empty((n * STATES, FEATURES), f32), np.empty(n * STATES, f32)
        usual = float(old.area.sum()) / STATES + 1e-6
        _fold(
            history.totals, history.frame, edges, old.focus, lattice.pools, usual, steps, sums, rows, weights
        )
        mean, sums = steps[-STATES:].reshape(STATES, CHANNELS, -1) / n, sums.reshape(6, CHANNELS, -1)
        self.likeness = _likeness(rows, np.minimum(weights, 1))  # a state that was skipped says little
        """The mean similarity of two different passes."""
        self.slip = sums[_NET_SQUARES, LIGHT] / n - np.square(sums[_NET, LIGHT] / n)
        """(node): the variance of the change of brightness over a pass. It is 0 if the picture returns."""
        self.areas = history.motion(edges[:, ::STATES].ravel())[:, AREA]
        """(pass and gap in turn, node): the pixels that moved."""

        # What a node does in every state, such as a fan's flow, agrees at any period, and is taken off.
        steady = _GAINS @ np.square(sums[_NET] / (n * STATES))
        self._products = _GAINS @ sums[:_NET] / f32([[n], [n - 1], [max(n - 2, 1)]]) / STATES - steady
        energy, common = self._products[_SQUARES], _GAINS @ np.square(mean).sum(axis=0) / STATES - steady
        focus = find_focus(lattice, 8 * np.array([(n * common - energy) / (n - 1), energy]))
        focus *= np.minimum(4 * lattice.blur @ old.focus, 1)
        focus *= np.sqrt(lattice.halo(mean[:, AREA].sum(axis=0) * focus))

        sizes, pair = self.areas[::2] @ focus + 1e-6, max(self.likeness, 0.1)
        is_whole = passes["whole"] > tuned.COVERED * passes["whole"].max()
        self.variation = float(np.log(sizes[is_whole]).var())
        self.steps = mean * f32(median_high(sizes.tolist()) / (mean[:, AREA].sum(axis=0) @ focus + 1e-6))
        """(state, channel, node): the passes' mean."""
        # The states are cut anew to equal motion, or one that is often skipped would shrink away.
        shares = np.minimum(np.sort(weights.reshape(n, STATES), axis=0)[n // 2], 2) + 1e-3
        ends = np.append(0, shares.cumsum()) * (STATES / shares.sum())
        overlaps = np.diff(np.clip(ends, _STATE, _STATE + 1))
        gains = overlaps * (median_high(sizes.tolist()) / STATES) / (mean[:, AREA] @ focus + 1e-3)
        self.template = Template(
            lattice,
            (gains.astype(f32) @ mean.reshape(STATES, -1)).reshape(mean.shape),
            focus,
            seconds=overlaps / np.diff(ends) @ np.sort(np.diff(self.times), axis=0)[(n - 1) // 2],
            step_s=math.exp(median(passes["pace"].tolist())),
            frames=median_high((edges[:, -1] - edges[:, 0]).tolist()),
            period_s=median_low((self.times[1:, 4:-3:4] - self.times[:-1, 4:-3:4]).ravel().tolist()) + 1e-3,
            likeness=pair * math.sqrt(n / (1 + (n - 1) * pair)),  # the mean of n has less noise than one
        )

    @property
    def cover(self) -> float:
        """The share of the mover's motion that lies within the passes."""
        moved = self.areas @ self.template.focus
        return min(float(moved[::2].sum() / (moved.sum() + 1e-6)), 1)

    @property
    def has_gaps(self) -> bool:
        """Whether much moves between most passes, as it does if they are only a part of the cycle."""
        template = self.template
        return (
            median_low((self.areas[1::2] @ template.focus).tolist())
            > (1 - tuned.COVERED) * template.area.sum()
        )

    @property
    def alternates(self) -> bool:
        """Whether each pass is like the next but one, and plainly unlike the next."""
        energy, with_next, with_second = self._products @ self.template.halo
        is_resolved = self.template.frames > tuned.LEAPING_FRAMES
        return is_resolved and with_second > tuned.NEARLY * energy and with_next < tuned.ALIKE * with_second


@frame_kernel
def _fold(
    totals: np.ndarray,
    frame: int,
    edges: np.ndarray,
    focus: np.ndarray,
    pools: np.ndarray,
    usual: float,
    steps: np.ndarray,
    sums: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
) -> None:
    """`steps` gets the last three passes and the sum of all, and `rows` the features of every step."""
    size = totals.shape[1]
    for i in range(len(edges)):
        for k in range(STATES):
            new, total = span(steps, i % 3 * STATES + k, 0, size), span(steps, 3 * STATES + k, 0, size)
            last = span(steps, (i + 2) % 3 * STATES + k, 0, size)
            earlier = span(steps, (i + 1) % 3 * STATES + k, 0, size)
            motion_between(totals, frame, edges[i, k], edges[i, k + 1], new)
            row = span(rows, i * STATES + k, 0, FEATURES)
            moved = pool(new, focus, pools, row) / usual
            scale(row)
            weights[i * STATES + k] = moved
            gain = f32(min(2 / (moved + 1e-6), 1))  # and a hold or a passer-by must not rule its state
            for j in range(size):
                sums[_SCRATCH, j] += new[j]
                new[j] *= gain
                total[j] += new[j]
            for j in range(size):
                sums[_SQUARES, j] += new[j] * new[j]
                sums[_WITH_NEXT, j] += new[j] * last[j]
                sums[_WITH_SECOND, j] += new[j] * earlier[j]
        for j in range(size):
            sums[_NET, j] += sums[_SCRATCH, j]
            sums[_NET_SQUARES, j] += sums[_SCRATCH, j] * sums[_SCRATCH, j]
            sums[_SCRATCH, j] = 0


def _likeness(rows: np.ndarray, weights: np.ndarray) -> float:
    rows -= weights / (weights.sum() + 1e-6) @ rows
    rows *= (weights / np.sqrt(np.einsum("ij,ij->i", rows, rows) + 1e-9))[:, None]
    total, each = rows.reshape(-1, STATES * FEATURES).sum(axis=0), weights.reshape(-1, STATES).sum(axis=0)
    return float((total @ total - weights @ weights) / (each @ each - weights @ weights + 1e-6))
