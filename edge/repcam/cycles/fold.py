"""Lays passes over each other, state by state. Their mean is a better template than any one of them."""

import math
from statistics import median, median_high, median_low

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import History, motion_between
from repcam.cycles.lattice import AREA, CHANNELS, LIGHT, Lattice, spread_out
from repcam.cycles.template import FEATURES, STATES, Template, centre, pool, scale
from repcam.kernels import frame_kernel
from repcam.motion.lanes import dot, f32, span

MARKS = slice(4, -3, 4)
"""The edges by which passes are timed. The outer ones may hold a rest."""
_SQUARES, _WITH_NEXT, _WITH_SECOND, _NET, _NET_SQUARES, _SCRATCH = range(6)
_SLIP, _SHARED, _ENERGY, _FOCUS, _AREA, _HALO = range(3, 9)  # rows of nodes, after the three products
_MEAN = 3 * STATES


def find_focus(lattice: Lattice, agreement: np.ndarray) -> np.ndarray:
    """From 0 to 1: how well each node has repeated. `agreement` is its shared energy, and all of it."""
    _rate(lattice.blur, agreement[0], agreement[1], rating := np.empty(lattice.nodes, f32))
    return np.minimum(rating / f32(tuned.FOCUSED), 1)


class Fold:
    def __init__(self, history: History, passes: np.ndarray, old: Template) -> None:
        """`passes`, two or more, are those of the template `old`."""
        lattice, n, edges = history.lattice, len(passes), np.ascontiguousarray(passes["edges"])
        self.history, self.passes, self.edges, self.times = history, passes, edges, history.seconds(edges)
        size, usual = CHANNELS * lattice.nodes, float(old.area.sum()) / STATES + 1e-6
        steps, sums, nodes = (
            np.zeros((4 * STATES, size), f32),
            np.zeros((6, size), f32),
            np.zeros((9, lattice.nodes), f32),
        )
        rows, moved = np.empty((n * STATES, FEATURES), f32), np.empty((n, STATES), f32)
        _fold(history.totals, history.frame, edges, old.focus, lattice.pools, usual, steps, sums, rows, moved)
        _agree(steps, sums, n, lattice.blur, old.focus, nodes)
        self.likeness = _likeness(rows, moved, np.zeros((2, FEATURES), f32))
        """The mean similarity of two different passes."""
        self.slip, self._products, focus = nodes[_SLIP], nodes[:_SLIP], nodes[_FOCUS].copy()
        """(node): the variance of the change of brightness over a pass. It is 0 if the picture returns."""
        self.areas = history.motion(edges[:, ::STATES].ravel())[:, AREA]
        """(pass and gap in turn, node): the pixels that moved."""
        self.sizes, wholes = (self.areas @ focus + 1e-6).tolist(), passes["whole"].tolist()
        least, area = tuned.COVERED * max(wholes), median_high(self.sizes[::2])
        sizes = [
            math.log(max(one, 1e-6))
            for one, whole in zip(self.sizes[::2], wholes, strict=True)
            if whole >= least
        ]
        self.variation = max(sum(one * one for one in sizes) / len(sizes) - (sum(sizes) / len(sizes)) ** 2, 0)
        self.steps = steps[_MEAN:].reshape(STATES, CHANNELS, -1) * f32(area / (nodes[_AREA] @ focus + 1e-6))
        """(state, channel, node): the passes' mean."""
        even, seconds, steps_s = (
            np.zeros_like(self.steps),
            np.zeros(STATES),
            self.times[:, 1:] - self.times[:, :-1],
        )
        moved.sort(axis=0)
        steps_s.sort(axis=0)
        _even_out(self.steps, focus, moved[n // 2], steps_s[(n - 1) // 2], area, even, seconds)
        pair, periods_s = max(self.likeness, 0.1), self.times[1:, MARKS] - self.times[:-1, MARKS]
        self.template = Template(
            lattice,
            even,
            focus,
            seconds,
            step_s=math.exp(median(passes["pace"].tolist())),
            frames=median_high((edges[:, -1] - edges[:, 0]).tolist()),
            period_s=median_low(periods_s.ravel().tolist()) + 1e-3,
            likeness=pair * math.sqrt(n / (1 + (n - 1) * pair)),  # the mean of n has less noise than one
        )

    @property
    def cover(self) -> float:
        """The share of the mover's motion that lies within the passes."""
        return min(sum(self.sizes[::2]) / sum(self.sizes), 1)

    @property
    def has_gaps(self) -> bool:
        """Whether much moves between most passes, as it does if they are only a part of the cycle."""
        return median_low(self.sizes[1::2]) > (1 - tuned.COVERED) * median_high(self.sizes[::2])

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
            weights[i, k] = moved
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


@frame_kernel
def _agree(
    steps: np.ndarray, sums: np.ndarray, n: int, blur: np.ndarray, old: np.ndarray, out: np.ndarray
) -> None:
    """From the sums of `n` passes to the rows of `out`. `old` is the focus that they were found with."""
    nodes = len(old)
    for channel in range(AREA):
        gain = f32((tuned.NODE_LIGHT**2 if channel == LIGHT else 1) / STATES)
        for k in range(STATES):
            total = span(steps, _MEAN + k, channel * nodes, nodes)
            for i in range(nodes):
                out[_SHARED, i] += gain * total[i] * total[i]
        for i in range(nodes):
            # What a node does in every state, such as a fan's flow, agrees at any period, and is taken off.
            steady = (sums[_NET, channel * nodes + i] / n) ** 2 / STATES
            out[_SHARED, i] -= gain * steady * n * n
            for lag in range(_NET):
                out[lag, i] += gain * (sums[lag, channel * nodes + i] / max(n - lag, 1) - steady)
    for i in range(nodes):
        out[_SLIP, i] = sums[_NET_SQUARES, LIGHT * nodes + i] / n - (sums[_NET, LIGHT * nodes + i] / n) ** 2
        out[_SHARED, i], out[_ENERGY, i] = (
            8 * (out[_SHARED, i] / n - out[_SQUARES, i]) / (n - 1),
            8 * out[_SQUARES, i],
        )
        for k in range(STATES):
            out[_AREA, i] += steps[_MEAN + k, AREA * nodes + i]
    focus, area, halo = span(out, _FOCUS, 0, nodes), span(out, _SHARED, 0, nodes), span(out, _HALO, 0, nodes)
    _rate(blur, area, span(out, _ENERGY, 0, nodes), focus)
    for i in range(nodes):
        is_core = focus[i] > tuned.CORE or n < 3  # two passes say too little about any one node
        focus[i] = min(focus[i] / tuned.FOCUSED, 1) * min(4 * dot(span(blur, i, 0, nodes), old), 1)
        area[i] = out[_AREA, i] * focus[i] * is_core
    spread_out(blur, area, halo)
    for i in range(nodes):
        focus[i] *= np.sqrt(max(halo[i], 0))


@frame_kernel
def _rate(blur: np.ndarray, shared: np.ndarray, energy: np.ndarray, out: np.ndarray) -> None:
    """The share of each node's energy that its cycles have in common, against that of the best nodes."""
    most, best, weights = 0.0, 0.0, 1e-9
    for i in range(len(out)):
        out[i] = dot(span(blur, i, 0, len(out)), energy)
        most = max(most, out[i])
    for i in range(len(out)):
        near = max(dot(span(blur, i, 0, len(out)), shared), 0)
        out[i] = near / (out[i] + 0.003 * most + 1)
        best, weights = best + near * out[i] ** 3, weights + near * out[i] ** 2
    for i in range(len(out)):
        out[i] /= max(best / weights, 0.2)


@frame_kernel
def _likeness(rows: np.ndarray, moved: np.ndarray, work: np.ndarray) -> float:
    """A state that was skipped says little, so each is weighed by what `moved` in it."""
    mean, total, weights = span(work, 0, 0, FEATURES), span(work, 1, 0, FEATURES), 1e-6
    for row in range(len(rows)):
        weight = f32(min(moved[row // STATES, row % STATES], 1))
        weights += weight
        for j in range(FEATURES):
            mean[j] += (rows[row, j] - mean[j]) * f32(weight / weights)
    products, pairs = 0.0, 1e-6
    for k in range(STATES):
        weights = 0.0
        for i in range(len(moved)):
            new, weight = span(rows, i * STATES + k, 0, FEATURES), f32(min(moved[i, k], 1))
            centre(new, mean)
            products, pairs = products + (weight * dot(new, total) if i else 0), pairs + weight * weights
            weights += weight
            for j in range(FEATURES):
                total[j] = (total[j] if i else f32(0)) + weight * new[j]
    return products / pairs


@frame_kernel
def _even_out(
    steps: np.ndarray,
    focus: np.ndarray,
    shares: np.ndarray,
    steps_s: np.ndarray,
    area: float,
    out: np.ndarray,
    seconds: np.ndarray,
) -> None:
    """Cuts the states anew to equal motion, or one that is often skipped would shrink away."""
    total, began, size = 0.0, 0.0, steps[0].size
    for k in range(STATES):
        total += min(shares[k], 2) + 1e-3
    for k in range(STATES):
        length, step = (min(shares[k], 2) + 1e-3) * STATES / total, span(steps[k], 0, 0, size)
        gain = area / STATES / (dot(span(steps[k], AREA, 0, len(focus)), focus) + 1e-3)
        for state in range(int(began), min(int(began + length) + 1, STATES)):
            overlap, even = min(began + length, state + 1) - max(began, state), span(out[state], 0, 0, size)
            seconds[state] += steps_s[k] * overlap / length
            for j in range(size):
                even[j] += f32(gain * overlap) * step[j]
        began += length
