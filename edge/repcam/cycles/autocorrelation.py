"""Proposes a period, and the nodes that have it, at one level of the history.

Each node's last cycle is correlated with the one before, at every lag. Nodes are judged alone, so someone
moving nearby, however large, does not hide a rhythm. Smooth motion is like its recent past too, so a lag
earns only what it has over half that lag.
"""

from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import RING, History
from repcam.cycles.lattice import AREA, CHANNELS, PIXEL
from repcam.kernels import frame_kernel
from repcam.motion.lanes import f32, i32, span

LONGEST_LAG = 20
_SHORTEST_LAG = 8  # above level 0; together they span more than the octave to the next level
_STEPS = max(2 * LONGEST_LAG + 2, tuned.LEAST_FRAMES)
_GAINS = np.array([[1], [1], [tuned.NODE_LIGHT]], np.float32) / PIXEL


class Proposal(NamedTuple):
    frames: float
    """Those with motion, in a cycle."""
    agreement: np.ndarray
    """float32 (2, node): twice the product of the two cycles, and the sum of their energies."""
    node: int
    """The one that speaks most for it."""


class Autocorrelation:
    def __init__(self, history: History) -> None:
        nodes = history.lattice.nodes
        self._history, self._work = history, np.zeros((3 * _STEPS + 4, AREA * nodes), np.float32)
        self._table = np.zeros((LONGEST_LAG + 2, 3, nodes), np.float32)
        self._scores = np.zeros(LONGEST_LAG + 2)

    def propose(self, level: int, attention: np.ndarray, lengths_s: tuple[float, float]) -> Proposal | None:
        """Among the nodes that have `attention`, and for cycles of a length within `lengths_s`."""
        history, last, rows = (
            self._history,
            self._history.frame >> level,
            slice(level * RING, (level + 1) * RING),
        )
        shortest = _SHORTEST_LAG if level else 2
        if last < 1.5 * _SHORTEST_LAG:
            return None
        gains, window = (_GAINS * attention).ravel(), tuned.LEAST_FRAMES >> level
        _correlate(
            history.totals[rows], last, window, shortest // 2, gains, self._work, self._table, self._scores
        )
        times, scores = history.times[rows, 0], self._scores.tolist()
        peaks = [
            lag
            for lag in range(shortest, LONGEST_LAG + 1)
            if scores[lag - 1] < scores[lag] >= scores[lag + 1]
            and lengths_s[0] < times[last % RING] - times[max(last - lag, 0) % RING] < lengths_s[1]
        ]
        if not peaks:
            return None
        best = max(scores[lag] for lag in peaks)
        lag = next(lag for lag in peaks if scores[lag] >= tuned.NEARLY * best)
        shared, energy, earned = self._table[lag]
        lattice, node = history.lattice, int(earned.argmax())
        near = lattice.blur @ lattice.blur[node] > 0
        # A quick rhythm has had many cycles in which to show itself, so more is asked of it.
        least = tuned.WORTH_FITTING * max(tuned.LEAST_FRAMES / (2 * lag << level), 1) ** 0.7
        if shared @ near < least * (energy @ near + near.sum()):
            return None
        around = self._table[lag - 1 : lag + 2]
        before, here, after = (around[:, 0] / (around[:, 1] + 1) @ earned).tolist()
        lags = lag + min(max((after - before) / max(2 * (2 * here - before - after), 1e-9), -0.5), 0.5)
        return Proposal(max(lags, 2) * (1 << level), self._table[lag, :2].copy(), node)


@frame_kernel
def _correlate(
    totals: np.ndarray,
    last: int,
    window: int,
    shortest: int,
    gains: np.ndarray,
    work: np.ndarray,
    table: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Fills `table` with each lag's and node's agreement and what it earns, and `scores` with their sums."""
    size, nodes = len(gains), totals.shape[1] // CHANNELS
    # `work` has the steps, the newest first; their running sums and squares; and two rows for each lag.
    sums, squares = _STEPS, 2 * _STEPS + 1
    shared, spread = span(work, 3 * _STEPS + 2, 0, size), span(work, 3 * _STEPS + 3, 0, size)
    for k in range(_STEPS):
        late = span(totals, max(last - k, 0) % RING, 0, size)
        early = span(totals, max(last - k - 1, 0) % RING, 0, size)
        step, total, square = (
            span(work, k, 0, size),
            span(work, sums + k, 0, 2 * size),
            span(work, squares + k, 0, 2 * size),
        )
        for j in range(size):
            step[j] = f32(i32(late[j] - early[j])) * gains[j]
        for j in range(size):
            work[sums + k + 1, j] = total[j] + step[j]
        for j in range(size):
            work[squares + k + 1, j] = square[j] + step[j] * step[j]
    for lag in range(shortest, LONGEST_LAG + 2):
        n = max(lag, window - lag)
        each = f32(1 / n)
        for j in range(size):
            new, old = work[sums + n, j], work[sums + n + lag, j] - work[sums + lag, j]
            energy = work[squares + n, j] + work[squares + n + lag, j] - work[squares + lag, j]
            shared[j], spread[j] = -new * old * each, energy - (new * new + old * old) * each
        for k in range(n):
            new_step, old_step = span(work, k, 0, size), span(work, k + lag, 0, size)
            for j in range(size):
                shared[j] += new_step[j] * old_step[j]
        half, has_half, score = max((lag + 1) // 2, shortest), f32(lag > 2), f32(0)
        for i in range(nodes):
            table[lag, 0, i] = 2 * each * (shared[i] + shared[nodes + i] + shared[2 * nodes + i])
            table[lag, 1, i] = each * max(spread[i] + spread[nodes + i] + spread[2 * nodes + i], f32(0))
        for i in range(nodes):
            energy = table[lag, 1, i] + f32(1)
            between = has_half * table[half, 0, i] / (table[half, 1, i] + f32(1))
            above = max(table[lag, 0, i] / energy - max(between, f32(tuned.CHANCE)), f32(0))
            table[lag, 2, i] = above * above * np.sqrt(energy)
            score += table[lag, 2, i]
        scores[lag] = score
