"""Counts a dense row of like items, such as bottles, by its pitch. The belt may never show between them.

The slices that pass are kept as a line-scan picture. Where that repeats, each repeat is one item. Rollers and
slats repeat too, but are far wider than their pitch, or alike all along the line.
"""

from collections import deque

import numpy as np

from repcam.cycles.line import parameters as tuned
from repcam.cycles.line.runs import Crossing
from repcam.kernels import frame_kernel
from repcam.motion.lanes import f32, span
from repcam.motion.strip import ALONG, ON_LINE, Strip

_KEPT = 6 * tuned.LONGEST_PITCH  # slices
_LEAST_ITEMS = 4
# Where the row is not known to differ from the belt:
_PLAINLY = 0.3  # the most by which its items may differ
_UNIFORM = 0.9  # the share of its pattern that may be the same all along the line


class Rows:
    def __init__(self) -> None:
        self._scan, self._apart = np.zeros((_KEPT, ALONG), f32), np.zeros((2, tuned.LONGEST_PITCH + 2), f32)
        self._times, self._lanes = np.zeros(_KEPT), np.zeros(_KEPT, int)
        self._ahead = 0.0  # the travel since the last slice
        self._slices = self._began = self._side = self._beat = self._tried = 0
        self._item: np.ndarray | None = None
        """What one item of the row looks like."""
        self._owed = 0
        self._given: deque[int] = deque(maxlen=_KEPT)  # where items were counted by their outlines

    def step(self, strip: Strip, travel: float, lanes: int, given: int) -> list[Crossing]:
        """The items of a row that were not among those `given` by their outlines."""
        self._given += [self._slices] * given
        self._owed -= given
        if not travel:
            return []
        if travel * self._side <= 0:
            self._side, self._began, self._item = (1 if travel > 0 else -1), self._slices, None
        passed, self._ahead = divmod(self._ahead + abs(travel), 1)
        for number in range(self._slices, self._slices + int(passed)):
            self._times[number % _KEPT], self._lanes[number % _KEPT] = strip.t, lanes
        pitch = _add(strip.cells, self._side, int(passed), self._ahead, self._slices, self._scan, self._apart)
        self._slices += int(passed)
        if (
            self._item is None
            and pitch > tuned.LEAST_STEPS * abs(travel)
            and self._slices >= self._tried + pitch
        ):
            self._tried = self._slices
            self._begin(pitch, strip.pitch)
        while self._item is not None and self._slices >= self._beat + _reach(len(self._item))[-1]:
            self._follow(self._item)
        # The newest item may yet be counted by its outline.
        if self._item is None or self._owed < 2:
            return []
        if (count := self._owed - (abreast := self._abreast(len(self._item)))) < 1:
            return []
        self._owed, ends = abreast, self._beat - len(self._item) * (np.arange(count, 0, -1) // abreast)
        edges = np.maximum(ends - len(self._item) * np.array([[1], [0]]), self._slices - _KEPT)
        return [
            Crossing(began_t, ended_t, self._side)
            for began_t, ended_t in self._times[edges.T % _KEPT].tolist()
        ]

    def _abreast(self, pitch: int) -> int:
        return max(int(np.median(self._lanes[np.arange(self._slices - 2 * pitch, self._slices) % _KEPT])), 1)

    def _begin(self, pitch: int, place_size: float) -> None:
        item = self._before(self._slices, pitch)
        spread = item.std(axis=0)
        varied = spread > max(spread.max() / 3, tuned.CONTRAST / 2)
        if not varied.any() or varied.sum() * place_size > tuned.SLENDER * pitch:
            return
        is_covered = self._lanes[np.arange(self._slices - pitch, self._slices) % _KEPT].all()
        if not (is_covered or (self._apart[1, pitch] < _PLAINLY and _has_outline(item[:, varied]))):
            return
        ends, earliest = [self._slices], max(self._began, self._slices - _KEPT) + pitch
        while end := self._find(
            item, [end for step in _reach(pitch) if (end := ends[-1] - step) >= earliest]
        ):
            ends.append(end)
        if len(ends) >= _LEAST_ITEMS:
            self._item, self._beat = item, self._slices
            # Windows of one pitch leave over a part of an item at each end of the row.
            head = self._lanes[np.arange(ends[-1] - 3 * pitch, ends[-1] - pitch) % _KEPT] > 0
            count = len(ends) + int(is_covered and not head[0] and head.sum() > pitch / 5)
            self._owed = count * self._abreast(pitch) - sum(at >= ends[-1] - 2 * pitch for at in self._given)

    def _follow(self, item: np.ndarray) -> None:
        if end := self._find(item, [self._beat + step for step in _reach(len(item))]):
            item += tuned.FOLLOW * (self._before(end, len(item)) - item)
            self._beat, self._owed = end, max(self._owed, -1) + self._abreast(len(item))
        else:
            self._item, self._began = None, self._beat

    def _find(self, item: np.ndarray, ends: list[int]) -> int:
        """The end at which the scan is most like the item, or 0 if it is not like it at any."""
        apart, end = min(((_apart(item, self._scan, end), end) for end in ends), default=(np.inf, 0))
        return end if apart < tuned.REPEATS else 0

    def _before(self, end: int, length: int) -> np.ndarray:
        return self._scan[np.arange(end - length, end) % _KEPT]


def _has_outline(item: np.ndarray) -> bool:
    """The pattern of the belt itself is faint, or thin joints, or the same all along the line."""
    centred = item - item.mean(axis=0)
    spread = centred.std(axis=0)
    skewness, powers = (
        ((centred / spread) ** 3).mean(axis=0),
        np.linalg.svd(centred / spread, compute_uv=False) ** 2,
    )
    return bool(
        spread.mean() > tuned.CONTRAST
        and abs(np.median(skewness)) < 1
        and powers[0] < _UNIFORM * powers.sum()
    )


def _reach(pitch: int) -> range:
    return range(round(0.65 * pitch), round(1.35 * pitch) + 1)


@frame_kernel
def _add(
    cells: np.ndarray, side: int, passed: int, ahead: float, slices: int, scan: np.ndarray, apart: np.ndarray
) -> int:
    """Adds the slices that have passed, and returns the pitch at which the scan repeats, or 0.

    That is a dip in the difference at each lag over the mean of those before it, as in YIN.
    """
    sums, dips, pitch = apart[0], apart[1], 0
    for number in range(passed):
        at, where = slices + number, ON_LINE + side * (passed - 1 - number + ahead)
        new, row, part = span(scan, at % _KEPT, 0, ALONG), int(where), f32(where - int(where))
        for place in range(ALONG):
            new[place] = cells[row, place] + part * (cells[row + 1, place] - cells[row, place])
        for lag in range(1, min(len(sums), at + 1)):
            old, total = span(scan, (at - lag) % _KEPT, 0, ALONG), f32(0)
            for place in range(ALONG):
                total += (new[place] - old[place]) * (new[place] - old[place])
            sums[lag] += (total - sums[lag]) / f32(min(8 + lag, at - lag + 1))
    total, least = f32(1), f32(tuned.REPEATS)
    for lag in range(1, len(sums)):
        total += sums[lag]
        dips[lag] = sums[lag] * lag / total if 2 * lag < slices else 1
    for lag in range(tuned.SHORTEST_PITCH, len(sums) - 1):
        # A multiple of the pitch dips as well, so a longer lag must do clearly better.
        if dips[lag] < least and dips[lag] <= dips[lag + 1]:
            pitch, least = lag, dips[lag] - f32(0.2)
    return pitch


@frame_kernel
def _apart(item: np.ndarray, scan: np.ndarray, end: int) -> float:
    """0 if the slices before `end` vary just as the item does, and about 1 by chance."""
    length, differs, varies = len(item), 0.0, 1.0
    for place in range(ALONG):
        a = b = aa = bb = ab = 0.0
        for row in range(length):
            x, y = item[row, place], scan[(end - length + row) % _KEPT, place]
            a, b, aa, bb, ab = a + x, b + y, aa + x * x, bb + y * y, ab + x * y
        both = aa + bb - (a * a + b * b) / length
        differs, varies = differs + both - 2 * (ab - a * b / length), varies + both
    return (differs + 1) / varies
