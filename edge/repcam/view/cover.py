"""Tells that something stands between the camera and a zone's machine.

For each tile it keeps the looks that the tile has had at work. A machine that has stopped, and a worker who
rests or leaves, show those looks again. A pallet or a passer-by shows new ones, over most of the place where
the work moves. So does a wall that has always had the worker before it, but he is seen to go.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from repcam.kernels import frame_kernel
from repcam.motion.lanes import copy, span
from repcam.rect import Rect
from repcam.view.departure import Departure
from repcam.view.lookout import Lookout
from repcam.view.tiles import CENTRES, DOWNWARD, LENGTH, SIDEWAYS, UNIT, likeness

_LOOKS, _WAITING = 24, 96  # that each tile keeps, and that wait to be shown to be of work
_LEAST_LOOKS = 6  # before any can be called strange
_KNOWN, _NEW = 0.7, 0.85  # likenesses: above the first a look is known; below the second, worth keeping
_COVERED, _CLEAR = 0.55, 0.35  # shares of the place, beyond what work itself makes strange
_HIDES_S, _CLEARS_S = 1.2, 0.9  # that it must stay covered, or clear
_DELAYED = 1.4  # times the last cycle's length
_BEYOND = 0.35  # of the place's size: a cover changes at least so much beside it
_OWN = 3  # covered cycles in a row: someone who passes may touch two
_KNOWN_S = 3.0  # between looks that are kept while all is known
_DUSK_S = 30.0  # between looks that are kept while nothing works, to follow the light


class _Look(NamedTuple):
    t: float
    tiles: np.ndarray
    is_covered: bool


class Cover:
    def __init__(self, zone: Rect, *, is_belt: bool = False) -> None:
        """Anything may lie on a belt, so there it goes by tiles with few looks, such as the rails."""
        self._is_belt, self._departure = is_belt, Departure()
        down, across = CENTRES
        is_across = (zone.left - 0.5 / SIDEWAYS < across) & (across < zone.right + 0.5 / SIDEWAYS)
        is_down = (zone.top - 0.5 / DOWNWARD < down) & (down < zone.bottom + 0.5 / DOWNWARD)
        self.tiles = np.flatnonzero(is_across & is_down)
        """The numbers of those in the zone."""
        self.centres = CENTRES[:, self.tiles]
        self._kept = np.zeros((len(self.tiles), _LOOKS, LENGTH), np.int8)
        self._own = self._kept[:, 0].copy()
        self._used = np.zeros((len(self.tiles), _LOOKS), np.int64)
        self._place = np.zeros(len(self.tiles))
        self._recent: deque[tuple[float, np.ndarray]] = deque(maxlen=8)  # each with how strange it was
        self._waiting: list[_Look] = []
        self._covered_cycles, self._length_s = 0, 0.0  # in a row, and of the last one
        self._at_work = deque([0.0], maxlen=_LOOKS)  # how strange each look was, until it was kept
        self._lessons, self._share, self._usual = 0, 0.0, 0.0
        self._learnt_t = self._clear_t = self._strange_t = self.covered_t = -math.inf
        """`covered_t` is the last look at which it was covered, however briefly."""
        self.hidden_t: float | None = None
        """Since when it has been hidden."""

    def look(self, t: float, lookout: Lookout) -> None:
        if is_new := lookout.is_new:
            self._own = lookout.tiles.take(self.tiles, axis=0)
            if self._place.any() and self._lessons <= _LEAST_LOOKS:  # one quick cycle may show no rest
                self._learn(t, self._own)
            self._share = _strange_share(self._own, self._kept, self._place)
            self._departure.look(t, lookout.stirred)
            self._recent.append((self._share, self._own))
        beyond = (self._share - self._usual) / (1.01 - self._usual)
        is_covered = beyond > (_COVERED if self.hidden_t is None else _CLEAR)
        if is_new:
            self._wait(_Look(t, self._own, is_covered))
        if is_covered and self._clear_t >= self.covered_t:
            self._strange_t = t
        if is_covered and not self._is_belt and self._is_left(t):
            self._learn(t, self._own)
            self._share, self.covered_t, self.hidden_t = 0.0, t, None
        elif is_covered:
            self.covered_t = t
            if self.hidden_t is None and t - self._clear_t > _HIDES_S:
                self.hidden_t = t
        elif self.hidden_t is None or t - self.covered_t > _CLEARS_S:
            self._clear_t, self.hidden_t = t, None
            if is_new and beyond < _CLEAR and t - self._learnt_t > _DUSK_S:
                self._learn(t, self._own)

    def add_work(self, began_t: float, ended_t: float, place: np.ndarray) -> None:
        """A cycle was seen. `place` says how much it moves in each of `centres`."""
        if self._is_belt:
            place = place / np.maximum(np.count_nonzero(self._used, axis=1), 1)
        is_first, self._place = not self._place.any(), place / (place.sum() + 1e-9)
        self._departure.centre = self.centres @ self._place
        # Before the first work, the zone may have been seen without its worker.
        looks = [one for one in self._waiting if (began_t <= one.t or is_first) and one.t <= ended_t]
        self._waiting = [one for one in self._waiting if one.t > ended_t]
        # A cover is part of the work if it comes cycle after cycle, and delays none.
        self._covered_cycles = (self._covered_cycles + 1) * any(one.is_covered for one in looks)
        is_own = self._covered_cycles >= _OWN and ended_t - began_t < _DELAYED * self._length_s
        self._length_s = ended_t - began_t
        for look in (one for one in looks if is_own or not one.is_covered):
            if self._lessons > _LEAST_LOOKS:
                self._at_work.append(_strange_share(look.tiles, self._kept, self._place))
            if (
                self._lessons < 2 * _LOOKS
                or self._at_work[-1] > _CLEAR / 4
                or look.t > self._learnt_t + _KNOWN_S
            ):
                self._learn(look.t, look.tiles)
        self._usual = sorted(self._at_work)[len(self._at_work) * 3 // 4]
        self._clear_t, self.hidden_t = max(self._clear_t, ended_t), None

    def _is_left(self, t: float) -> bool:
        """By a worker who is seen to go, or who is just gone: a cover would change what is around him."""
        if self._departure.is_under_way(self._strange_t, t):
            return True
        place, clear = self._place > 0, [tiles for share, tiles in self._recent if share <= self._usual]
        if not clear or t == self._strange_t or place.mean() > 0.5:
            return False
        alike = np.median((self._own.astype(np.int32) * clear).sum(axis=2), axis=0) / UNIT**2
        return bool((alike[~place] < _KNOWN).sum() < _BEYOND * place.sum())

    def _wait(self, look: _Look) -> None:
        """Older looks are thinned out, so that they span a cycle of any length."""
        waiting = self._waiting
        waiting.append(look)
        if len(waiting) > _WAITING:
            del waiting[1 : _WAITING // 2 : 2]

    def _learn(self, t: float, own: np.ndarray) -> None:
        self._lessons, self._learnt_t = self._lessons + 1, t
        _keep(own, self._kept, self._used, self._lessons)


@frame_kernel
def _strange_share(tiles: np.ndarray, kept: np.ndarray, place: np.ndarray) -> float:
    share = 0.0
    for tile in range(len(tiles)):
        if place[tile]:
            now, looks = span(tiles, tile, 0, LENGTH), kept[tile]
            for look in range(_LOOKS):
                if likeness(now, span(looks, look, 0, LENGTH)) > _KNOWN:
                    break
            else:
                share += place[tile]
    return share


@frame_kernel
def _keep(tiles: np.ndarray, kept: np.ndarray, used: np.ndarray, lesson: int) -> None:
    """A new look takes the place of the one that was seen longest ago."""
    for tile in range(len(tiles)):
        now, looks, oldest = span(tiles, tile, 0, LENGTH), kept[tile], 0
        for look in range(_LOOKS):
            if likeness(now, span(looks, look, 0, LENGTH)) > _NEW:
                used[tile, look] = lesson
                break
            oldest = look if used[tile, look] < used[tile, oldest] else oldest
        else:
            copy(now, span(looks, oldest, 0, LENGTH))
            used[tile, oldest] = lesson
