"""Cuts a mover's motion into slices, several times finer than a template's states.

A slice stands for a fixed amount of *effort*: the geometric mean of the time and of the pixels that moved. So
a small, slow step such as turning a screw gets its share, and a wait gets none. No slice spans a rest.
"""

import math
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import History, motion_between, time_at
from repcam.cycles.template import FEATURES, pool, scale
from repcam.cycles.trellis import Record
from repcam.kernels import frame_kernel, helper
from repcam.motion.lanes import f32, span

SLICE = np.dtype([(name, "f8") for name in ("began_t", "ended_t", "position", "moved")])
"""`position` is that of its end."""
_CUTTER = np.dtype(
    [
        *(
            (name, "f8")
            for name in ("read", "effort", "least_rate", "pending", "moved", "began_t", "moved_t")
        ),
        ("count", "i8"),
    ]
)


class Gauge(NamedTuple):
    focus: np.ndarray
    effort: float
    """Of one slice."""
    least_rate: float
    """Fewer pixels a second are stillness."""


class Slicer:
    def __init__(self, history: History, gauge: Gauge, position: float, most: int) -> None:
        """It reads from `position` on, and keeps the `most` newest slices."""
        self._history, self._focus = history, gauge.focus
        self._cutter = np.array([(position, *gauge[1:], 0, 0, 0, -math.inf, 0)], _CUTTER)
        self._slices, self._rows = np.zeros(most, SLICE), np.zeros((most, FEATURES), f32)
        self._work = np.zeros((3, max(history.totals.shape[1], FEATURES)), f32)

    @property
    def count(self) -> int:
        return int(self._cutter["count"][0])

    @property
    def moved_t(self) -> float:
        return float(self._cutter["moved_t"][0])

    def read(self, t: float, until: float = math.inf) -> None:
        """The history up to the position `until`. If that is all of it, nothing more has moved by `t`."""
        history = self._history
        last, t = (history.frame, t) if until >= history.frame else (until, -math.inf)
        arrays = history.totals, history.times, history.frames, history.lattice.pools, self._focus, self._work
        _read(history.frame, float(last), float(t), *arrays, self._cutter, self._slices, self._rows)

    def since(self, first: int) -> tuple[int, np.ndarray, np.ndarray]:
        """The number of the first that is still kept; the slices from there on, and their features."""
        first = max(first, self.count - len(self._slices))
        places = np.arange(first, self.count) % len(self._slices)
        return first, self._slices[places], self._rows[places]

    @property
    def pending(self) -> float:
        """The effort since the last slice."""
        return float(self._cutter["pending"][0])


def total_effort(history: History, gauge: Gauge, first: float, last: float) -> float:
    slicer = Slicer(history, gauge._replace(effort=math.inf), first, 1)
    slicer.read(-math.inf, last)
    return slicer.pending


@frame_kernel
def _read(
    frame: int,
    last: float,
    t: float,
    totals: np.ndarray,
    times: np.ndarray,
    frames: np.ndarray,
    pools: np.ndarray,
    focus: np.ndarray,
    work: np.ndarray,
    cutters: np.ndarray,
    slices: np.ndarray,
    rows: np.ndarray,
) -> None:
    cutter, motion = cutters[0], span(work, 0, 0, totals.shape[1])
    pooled, pending = span(work, 1, 0, FEATURES), span(work, 2, 0, FEATURES)
    while cutter.read < last:
        first = np.floor(cutter.read)
        cutter.read = first + 1
        motion_between(totals, frame, first, cutter.read, motion)
        moved, row = pool(motion, focus, pools, pooled), int(cutter.read) % len(frames)
        began_t, ended_t = frames[row, 0], frames[row, 1]
        if frame - first > len(frames):
            began_t, ended_t = time_at(times, frame, first + 1e-6), time_at(times, frame, cutter.read)
        if moved <= cutter.least_rate * (ended_t - began_t) or ended_t <= began_t:
            continue
        _rest(began_t, first, cutter, pending, slices, rows)
        effort, done = np.sqrt(moved * (ended_t - began_t)), 0.0
        while done < 1 - 1e-9:
            part = min(1 - done, (cutter.effort - cutter.pending) / effort)
            cutter.began_t = cutter.began_t if cutter.moved else began_t + done * (ended_t - began_t)
            for i in range(FEATURES):
                pending[i] += f32(part) * pooled[i]
            done, cutter.moved = done + part, cutter.moved + part * moved
            cutter.pending, cutter.moved_t = (
                cutter.pending + part * effort,
                began_t + done * (ended_t - began_t),
            )
            if cutter.pending > cutter.effort * (1 - 1e-9):
                _close(first + done, cutter, pending, slices, rows)
    _rest(t, cutter.read, cutter, pending, slices, rows)


@helper
def _rest(
    t: float, position: float, cutter: Record, pending: np.ndarray, slices: Record, rows: np.ndarray
) -> None:
    """If nothing has moved for a while, ends the slice. A crumb goes to the last, or else is noise."""
    if not cutter.moved or t - cutter.moved_t < tuned.REST_S or cutter.effort == np.inf:
        return
    if cutter.pending > cutter.effort / 2:
        _close(position, cutter, pending, slices, rows)
        return
    last = slices[(cutter.count - 1) % len(slices)]
    if cutter.began_t - last.ended_t < tuned.REST_S:
        last.ended_t, last.position, last.moved = cutter.moved_t, position, last.moved + cutter.moved
    cutter.pending = cutter.moved = 0
    for i in range(FEATURES):
        pending[i] = 0


@helper
def _close(position: float, cutter: Record, pending: np.ndarray, slices: Record, rows: np.ndarray) -> None:
    new, row = slices[cutter.count % len(slices)], span(rows, cutter.count % len(slices), 0, FEATURES)
    new.began_t, new.ended_t, new.position, new.moved = cutter.began_t, cutter.moved_t, position, cutter.moved
    for i in range(FEATURES):
        row[i], pending[i] = pending[i], 0
    scale(row)
    cutter.count, cutter.pending, cutter.moved = cutter.count + 1, 0, 0
