"""Kernels that recognise one swing of a known pattern, and keep the pattern up to date."""

import numpy as np

from repcam.cycles.history import AREA, CHANNELS, DOWN, PIXEL, RIGHT, at
from repcam.jit.kernels import frame_kernel, kernel
from repcam.motion.lanes import i32

NEVER = 1 << 62
_AT_REST = 0.06  # within this share of a swing from the turning point, the next has not yet begun
_ALIKE = 0.5
_LEARNING = 0.25
_STRAY = 0.4  # what a node outside the focus still weighs when swings are compared


@kernel
def next_swing(
    totals: np.ndarray,
    since: int,
    until: int,
    stride: int,
    reach: int,
    side: int,
    enough: float,
    alike: float,
    swings: np.ndarray,
    focus: np.ndarray,
) -> tuple[int, int, float]:
    """The first swing to `side` between two ticks, no slower than `reach` ticks.

    It must go the share `enough` of the usual way, and have at least the cosine `alike` with the usual swing.
    Returns the tick at which it was recognised, that at which it began and that at which it was half way.
    The first two are NEVER if there is none.
    """
    usual, other = swings[side], swings[1 - side]
    weights, probe = np.empty(len(usual), np.float32), np.empty(len(usual), np.float32)
    for node in range(len(focus)):
        for channel in range(CHANNELS):
            weights[node * CHANNELS + channel] = focus[node] * (channel != AREA)
    size = np.float32(1e-6)
    for j in range(len(usual)):
        probe[j] = weights[j] * (usual[j] - other[j])
        size += probe[j] * usual[j]
    if size <= 1:
        return NEVER, NEVER, 0.0

    origin, position = at(totals, since), np.zeros((until - since) // stride + 1, np.float32)
    for k in range(1, len(position)):
        here, along = at(totals, since + k * stride), np.float32(0)
        for j in range(len(probe)):
            along += probe[j] * np.float32(i32(here[j] - origin[j]))
        position[k] = along / size
        low = begin = max(k - reach // stride, 0)
        for i in range(low, k):
            if position[i] < position[low]:
                low = i
            if position[i] <= position[low] + _AT_REST:
                begin = i
        goal = position[low] + enough
        is_far = position[k] >= goal and position[k] > position[k - 1]
        if is_far and _cosine(at(totals, since + begin * stride), here, usual, weights) >= alike:
            i = begin
            while i < k - 1 and position[i + 1] < goal:
                i += 1
            half_way = i + (goal - position[i]) / max(position[i + 1] - position[i], 1e-6)
            return since + k * stride, since + begin * stride, since + half_way * stride
    return NEVER, NEVER, 0.0


@frame_kernel
def _cosine(early: np.ndarray, late: np.ndarray, usual: np.ndarray, weights: np.ndarray) -> float:
    shared = mine = theirs = np.float32(0)
    for j in range(len(usual)):
        moved = np.float32(i32(late[j] - early[j]))
        shared += weights[j] * moved * usual[j]
        mine += weights[j] * moved * moved
        theirs += weights[j] * usual[j] * usual[j]
    return shared / (np.sqrt(mine) * np.sqrt(theirs) + 1e-6)


@kernel
def close_swing(
    totals: np.ndarray,
    begin: int,
    end: int,
    last: np.ndarray,
    usual: np.ndarray,
    near: np.ndarray,
    learn_above: float,
    agreement: np.ndarray,
    focus: np.ndarray,
) -> tuple[float, float, float, float, float]:
    """Measures a whole swing over the nodes that are `near`, stores it in `last`, and may learn from it.

    Returns its likeness, from -1 to 1, to the `usual` swing and to the `last` one; its net flow right and
    down; and its area.
    """
    early, late = at(totals, begin), at(totals, end)
    with_usual = with_last = with_older = own = of_usual = of_last = of_older = right = down = area = 0.0
    for node in range(len(near)):
        if near[node]:
            first, weight = node * CHANNELS, _STRAY + focus[node]
            for j in range(first, first + AREA):
                moved, a, b, c = float(i32(late[j] - early[j])), usual[j], last[0, j], last[1, j]
                with_usual, of_usual = with_usual + weight * moved * a, of_usual + weight * a * a
                with_last, of_last = with_last + weight * moved * b, of_last + weight * b * b
                with_older, of_older = with_older + weight * moved * c, of_older + weight * c * c
                own += weight * moved * moved
            right += i32(late[first + RIGHT] - early[first + RIGHT])
            down += i32(late[first + DOWN] - early[first + DOWN])
            area += i32(late[first + AREA] - early[first + AREA])
    for j in range(len(usual)):
        last[1, j], last[0, j] = last[0, j], i32(late[j] - early[j])
    own += 1e-6
    fit = 2 * with_usual / (own + of_usual)
    if fit >= learn_above:
        _learn(last[0], usual, agreement, focus)
    # Work that changes hands at each cycle is most like the cycle before last.
    return fit, 2 * max(with_last / (own + of_last), with_older / (own + of_older)), right, down, area


@frame_kernel
def alternation(totals: np.ndarray, begin: int, end: int, last: np.ndarray, near: np.ndarray) -> float:
    """By how much a swing is nearer to the cycle before last than to the last, where it is like either."""
    early, late = at(totals, begin), at(totals, end)
    gain, total = 0.0, 1e-6
    for first in range(0, len(late), CHANNELS):
        if not near[first // CHANNELS]:
            continue
        off_last = off_older = 0.0
        energy = float(PIXEL * PIXEL)
        for j in range(first, first + AREA):
            moved = float(i32(late[j] - early[j]))
            off_last, off_older = off_last + (moved - last[0, j]) ** 2, off_older + (moved - last[1, j]) ** 2
            energy += moved * moved + (last[0, j] ** 2 + last[1, j] ** 2) / 2
        if min(off_last, off_older) + PIXEL * PIXEL < (1 - _ALIKE) * energy:
            gain, total = gain + (off_last - off_older) / np.sqrt(energy), total + np.sqrt(energy)
    return gain / total


@kernel
def _learn(swing: np.ndarray, usual: np.ndarray, agreement: np.ndarray, focus: np.ndarray) -> None:
    """Moves `usual` toward `swing`, and `focus` toward the nodes where swings have been as expected.

    `agreement` is (2, node): running means of the product of swing and expectation, and of their energy.
    """
    nodes = len(focus)
    for node in range(nodes):
        shared = energy = 0.0
        for j in range(node * CHANNELS, node * CHANNELS + AREA):
            shared, energy = shared + 2 * swing[j] * usual[j], energy + swing[j] ** 2 + usual[j] ** 2
        agreement[0, node] += _LEARNING * (shared - agreement[0, node])
        agreement[1, node] += _LEARNING * (energy - agreement[1, node])
    for j in range(len(usual)):
        usual[j] += _LEARNING * (swing[j] - usual[j])
        if abs(usual[j]) < 1e-3:  # or it would decay into slow denormal numbers
            usual[j] = 0
    top = 1.0
    for node in range(nodes):
        top = max(top, agreement[0, node])
    for node in range(nodes):
        shared, energy = agreement[0, node], agreement[1, node] + 0.002 * top
        focus[node] = min(max((shared / energy - 0.15) / 0.35, 0.0), 1.0)
        if agreement[1, node] < 1e-3:
            agreement[:, node] = 0


@frame_kernel
def agree(moved: np.ndarray, first_side: int, usual: np.ndarray, focus: np.ndarray) -> None:
    """Fills a pattern from four swings in a row: their means, and the nodes where they agree."""
    for node in range(len(focus)):
        shared, energy = 0.0, float(PIXEL * PIXEL)
        for i in range(2):
            for j in range(node * CHANNELS, (node + 1) * CHANNELS):
                usual[i ^ first_side, j] = (moved[i, j] + moved[i + 2, j]) / 2
                if j % CHANNELS != AREA:
                    shared, energy = (
                        shared + 2 * moved[i, j] * moved[i + 2, j],
                        energy + moved[i, j] ** 2 + moved[i + 2, j] ** 2,
                    )
        focus[node] = min(max((shared / energy - 0.2) / 0.4, 0.0), 1.0)


@frame_kernel
def extent(
    swings: np.ndarray, focus: np.ndarray, columns: int, near: np.ndarray
) -> tuple[int, int, int, int]:
    """The top, left, bottom and right node of what repeats. `near` marks that box."""
    rows, top_area = len(focus) // columns, 0.0
    for node in range(len(focus)):
        top_area = max(
            top_area, focus[node] * (swings[0, node * CHANNELS + AREA] + swings[1, node * CHANNELS + AREA])
        )
    top, left, bottom, right = rows, columns, -1, -1
    for node in range(len(focus)):
        area = swings[0, node * CHANNELS + AREA] + swings[1, node * CHANNELS + AREA]
        if focus[node] > 0.6 and area > 0.08 * top_area:
            row, column = divmod(node, columns)
            top, left, bottom, right = min(top, row), min(left, column), max(bottom, row), max(right, column)
    for node in range(len(focus)):
        near[node] = top - 1 <= node // columns <= bottom + 1 and left - 1 <= node % columns <= right + 1
    return top, left, bottom, right
