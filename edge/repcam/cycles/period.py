"""Looks for a steady rhythm: its period, where it is, and the motion of its two swings."""

from typing import NamedTuple

import numpy as np

from repcam.cycles.history import AREA, CHANNELS, PIXEL, TICK_HZ, History, at
from repcam.jit.kernels import kernel
from repcam.motion.lanes import i32, u32

STRIDES = (1, 2, 4, 8, 16)
"""Ticks to a sample. Each stride covers periods of up to MAX_LAG samples."""
MAX_LAG = 25
_SAMPLES = 56  # at most; covers _CYCLES of the longest lag
_CYCLES = 2.2
_LEAST_TICKS = 48  # quick rhythms are judged over at least this long
_LEAST_PIXELS = 12  # at a node, over the whole look
_MOST_NODES = 96
_CHANCE = 0.4  # what a node's likeness to its own past may reach without any rhythm
_LEAST_QUALITY = 0.35
_NEARLY = 0.6  # the shortest period that scores this share of the best wins, as the others are its multiples


class Pattern(NamedTuple):
    """A guess at what repeats."""

    period: float
    """In ticks. For single strokes, how long one takes."""
    swings: np.ndarray
    """float32 (2, node x channel): the motion of the swing out, and of the swing back."""
    focus: np.ndarray
    """float32 (node): from 0 to 1, how far each node takes part."""
    guide: np.ndarray | None = None
    """Like `swings`, and followed in their place: a smooth slope, where no two swings look the same."""


def find_period(history: History, stride: int) -> Pattern | None:
    focus = np.zeros(history.nodes, np.float32)
    lag = _best_lag(history.totals, history.tick, stride, history.shape[1], focus)
    if lag < 2.7 or (stride > 1 and lag < MAX_LAG / 2.6):  # a finer stride sees that one better
        return None
    period = lag * stride
    ticks = int(max(_CYCLES * period, _LEAST_TICKS))
    swings = np.zeros((2, history.totals.shape[1]), np.float32)
    speed = _split_swings(history.totals, history.tick, ticks, max(1, int(period / 12)), focus, swings)

    # The lag may span several cycles of a quicker rhythm. Its spectrum tells.
    spectrum = np.abs(np.fft.rfft(speed - speed.mean(), 4 * ticks))[4:]
    hertz = np.arange(4, len(spectrum) + 4) * (TICK_HZ / 4 / ticks)
    peak_hz = float(hertz[np.argmax(spectrum * spectrum / hertz)])
    if peak_hz * period > 1.6 * TICK_HZ:
        if stride > 1:
            return None
        period = TICK_HZ / peak_hz
    swings *= period / ticks
    return Pattern(period, swings, focus)


@kernel
def _best_lag(totals: np.ndarray, tick: int, stride: int, columns: int, focus: np.ndarray) -> float:
    """The lag, in samples, at which the most motion is like its own past; 0 if there is none.

    Each node is judged alone, so that someone moving nearby, however large, does not hide a rhythm.
    """
    nodes = _busy_nodes(totals, tick, _SAMPLES * stride)
    m = len(nodes)
    if m == 0:
        return 0.0
    width = (3 * m + 7) // 8 * 8
    motion = np.zeros((_SAMPLES, width), np.float32)  # newest first
    sums, squares = np.zeros((2, _SAMPLES + 1, width), np.float32)
    for k in range(_SAMPLES):
        late, early, row = at(totals, tick - k * stride), at(totals, tick - (k + 1) * stride), motion[k]
        for i in range(m):
            for channel in range(AREA):
                j = u32(nodes[i] * CHANNELS + channel)
                row[u32(channel * m + i)] = i32(late[j] - early[j])
        for j in range(width):
            sums[k + 1, j], squares[k + 1, j] = sums[k, j] + row[j], squares[k, j] + row[j] * row[j]

    likeness, energies = np.zeros((2, MAX_LAG + 2, m), np.float32)
    scores = np.zeros(MAX_LAG + 2)
    shared, spread = np.empty(width, np.float32), np.empty(width, np.float32)
    for lag in range(1, MAX_LAG + 2):
        n = min(max(round((_CYCLES - 1) * lag), _LEAST_TICKS // stride - lag), _SAMPLES - lag)
        shared[:] = 0
        for k in range(n):
            a, b = motion[k], motion[k + lag]
            for j in range(width):
                shared[j] += a[j] * b[j]
        each = np.float32(1 / n)
        for j in range(width):
            late_sum, early_sum = sums[n, j], sums[n + lag, j] - sums[lag, j]
            shared[j] -= late_sum * early_sum * each
            spread[j] = squares[n, j] + squares[n + lag, j] - squares[lag, j]
            spread[j] -= (late_sum * late_sum + early_sum * early_sum) * each
        for i in range(m):
            energies[lag, i] = energy = (
                max(spread[i] + spread[m + i] + spread[2 * m + i], 0.0) + PIXEL * PIXEL
            )
            likeness[lag, i] = 2 * (shared[i] + shared[m + i] + shared[2 * m + i]) / energy
            # Smooth motion is like its recent past too: a rhythm was unlike it in between.
            above = min(
                likeness[lag, i] - _CHANCE, likeness[lag, i] - likeness[(lag + 1) // 2, i] * (lag > 2)
            )
            scores[lag] += np.sqrt(energy * each) * max(above, 0.0) ** 2

    best = 0.0
    for lag in range(2, MAX_LAG + 1):
        if scores[lag - 1] < scores[lag] >= scores[lag + 1]:
            best = max(best, scores[lag])
    for lag in range(2, MAX_LAG + 1):
        before, here, after = scores[lag - 1], scores[lag], scores[lag + 1]
        if before < here >= after and here >= _NEARLY * best:
            for i in range(m):
                focus[nodes[i]] = min(max((likeness[lag, i] - 0.2) / 0.4, 0.0), 1.0)
            if _quality(nodes, likeness[lag], energies[lag], columns) < _LEAST_QUALITY:
                return 0.0
            return lag + (after - before) / (2 * (2 * here - before - after))
    return 0.0


@kernel
def _quality(nodes: np.ndarray, likeness: np.ndarray, energy: np.ndarray, columns: int) -> float:
    """The likeness of all motion around the strongest node, so that one node's luck does not count."""
    best, top = 0, -1.0
    for i in range(len(nodes)):
        strength = np.sqrt(energy[i]) * max(likeness[i] - _CHANCE, 0.0) ** 2
        if strength > top:
            best, top = nodes[i], strength
    shared = total = 1e-6
    for i in range(len(nodes)):
        if abs(nodes[i] // columns - best // columns) <= 2 and abs(nodes[i] % columns - best % columns) <= 2:
            shared, total = shared + likeness[i] * energy[i], total + energy[i]
    return shared / total


@kernel
def _busy_nodes(totals: np.ndarray, tick: int, ticks: int) -> np.ndarray:
    """The nodes that moved in both halves of the last `ticks`; the busiest, if there are too many."""
    late, middle, early = at(totals, tick), at(totals, tick - ticks // 2), at(totals, tick - ticks)
    nodes = np.empty(len(late) // CHANNELS, np.int64)
    least = _LEAST_PIXELS * PIXEL
    while True:
        m = 0
        for node in range(len(nodes)):
            j = node * CHANNELS + AREA
            if i32(late[j] - middle[j]) > least / 4 and i32(late[j] - early[j]) > least:
                nodes[m] = node
                m += 1
        if m <= _MOST_NODES:
            return nodes[:m]
        least += least // 2


@kernel
def _split_swings(
    totals: np.ndarray, tick: int, ticks: int, stride: int, focus: np.ndarray, swings: np.ndarray
) -> np.ndarray:
    """Sums the last `ticks` into `swings` by which way they went; returns the speed that way at each tick.

    The way is the main axis of the totals, which act as a position: unlike speeds, they are ruled by the
    fundamental rather than by its harmonics.
    """
    columns = np.empty(len(focus) * AREA, np.uint32)
    m = 0
    for j in range(totals.shape[1]):
        if focus[j // CHANNELS] > 0 and j % CHANNELS != AREA:
            columns[m] = j
            m += 1
    n = ticks // stride + 1
    path, origin = np.empty((m, n), np.float32), at(totals, tick)
    for i in range(m):
        j, level, slope = columns[i], 0.0, 0.0
        for k in range(n):
            path[i, k] = i32(at(totals, tick - k * stride)[j] - origin[j]) * focus[j // CHANNELS]
            level, slope = level + path[i, k] / n, slope + path[i, k] * (k - (n - 1) / 2) * 12 / (n**3 - n)
        for k in range(n):
            path[i, k] -= level + slope * (k - (n - 1) / 2)

    axis, position = np.zeros(m, np.float32), np.zeros(n, np.float32)
    strongest = -1.0
    for i in range(m):
        energy = 0.0
        for k in range(n):
            energy += path[i, k] * path[i, k]
        if energy > strongest:
            strongest = energy
            axis[:] = 0
            axis[i] = 1
    for _ in range(5):  # power iteration
        position[:] = 0
        for i in range(m):
            for k in range(n):
                position[k] += axis[i] * path[i, k]
        size = 1e-12
        for i in range(m):
            along = np.float32(0)
            for k in range(n):
                along += path[i, k] * position[k]
            axis[i], size = along, size + float(along) ** 2
        for i in range(m):
            axis[i] /= np.sqrt(size)

    speed = np.zeros(ticks, np.float32)
    for k in range(ticks):
        late, early = at(totals, tick - k), at(totals, tick - k - 1)
        for i in range(m):
            speed[k] += axis[i] * i32(late[columns[i]] - early[columns[i]])
    for k in range(n - 1):
        late, early = at(totals, tick - k * stride), at(totals, tick - (k + 1) * stride)
        swing = swings[int(position[k] < position[k + 1])]
        for j in range(len(swing)):
            swing[j] += np.float32(i32(late[j] - early[j]))
    return speed
