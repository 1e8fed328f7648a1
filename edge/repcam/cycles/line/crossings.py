"""Counts the items that cross a line, each way apart.

It works as a line-scan camera with an encoder does. Block matching between strips measures how far things
have travelled across the line, and that travel is the clock, so a slow belt, a fast one and one that stops
look alike. At each step the slice on the line is compared with the background, the heaviest of a few running
averages. A place on the line is covered where it has lately seen motion and differs from the background in
tone, or has lost the background's grain, as under a box on rollers. A run of covered slices is an item. It
ends at a gap or, where items touch, at a seam or a neck in its outline. It counts if its net travel took it
over the line, and the sign of that travel is its side: light does not travel, and what backs off nets none.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from repcam.cycles.line import parameters as tuned
from repcam.cycles.line.background import Background
from repcam.cycles.line.odometer import Odometer
from repcam.motion.strip import ON_LINE, Strip


class Crossing(NamedTuple):
    began_t: float
    """When the item reached the line."""
    ended_t: float
    """When it left."""
    side: int
    """+1 if it went toward the normal (y2 - y1, x1 - x2), else -1."""


class CrossingDetector:
    """Gives each crossing once, in order, at most `WAIT_S` and a frame after its `ended_t`."""

    def __init__(self) -> None:
        self._scan: _Scan | None = None

    @property
    def busy_until(self) -> float:
        """When the item that is on the line last moved."""
        return self._scan.moved_t if self._scan else -math.inf

    def feed(self, strip: Strip) -> Sequence[Crossing]:
        if self._scan is None:
            self._scan = _Scan(strip)
        return self._scan.feed(strip)

    def flush(self) -> Sequence[Crossing]:
        """At the end of a clip: an item that is well over the line counts. The past is then forgotten."""
        scan, self._scan = self._scan, None
        return scan.flush() if scan else ()


@dataclass
class _Run:
    """Covered slices that may be one item."""

    began_t: float
    ended_t: float
    shortest: float
    """Any shorter, it is the tail of the item before, if it touches that or is much fainter."""
    touching: bool = False
    length: float = 0.0
    """Net travel, signed."""
    path: float = 0.0
    """Travel either way."""
    width: float = 0.0
    neck: float = math.inf
    evidence: float = 0.0
    edges: float = 0.0
    """The sum of `steps` measures of how its outline changes."""
    steps: int = 0
    covering: bool = True
    gap: float = 0.0

    def is_fragment(self) -> bool:
        return abs(self.length) < max(tuned.FRAGMENT * self.width, tuned.MIN_LENGTH)


class _Scan:
    """Cuts the stream of slices into runs, and judges each."""

    def __init__(self, strip: Strip) -> None:
        self._odometer, self._background = Odometer(strip.cells), Background(strip.cells)
        self._step_t = strip.t
        self._run: _Run | None = None
        self._tail = 0.0  # the `shortest` of a run that begins within `_tail_reach` of the last item
        self._tail_reach = 0.0
        self._evidence = 0.0  # for the last item

    @property
    def moved_t(self) -> float:
        return self._run.ended_t if self._run and self._run.path else -math.inf

    def feed(self, strip: Strip) -> list[Crossing]:
        run, crossings = self._run, []
        if run and not run.covering and strip.t - run.ended_t > tuned.WAIT_S:
            crossings += self._close(run)
        elif (
            run and not run.path and strip.t - run.began_t > tuned.WAIT_S
        ):  # it never moved, so it is scenery
            self._background.adopt(strip.cells)
            self._run = None
        if step := self._odometer.step(strip.cells):
            places, evidence = self._background.cover(strip.cells, step, strip.t - self._step_t)
            self._step_t = strip.t
            if evidence:
                crossings += self._covered(strip, step.shift, int(places[0]), int(places[-1]), evidence)
            else:
                crossings += self._clear(strip.t, step.shift)
        return crossings

    def flush(self) -> list[Crossing]:
        run = self._run
        return self._close(run) if run and not (run.covering and run.is_fragment()) else []

    def _clear(self, t: float, shift: int) -> list[Crossing]:
        self._tail_reach -= abs(shift)
        if (run := self._run) is None:
            return []
        if run.covering:
            run.covering, run.ended_t = False, t
            run.length += shift / 2  # the edge passed at some time within the step
        run.gap += shift
        waits = run.is_fragment() and not run.touching and abs(run.gap) <= tuned.FRAGMENT * run.width
        return [] if waits else self._close(run)

    def _covered(self, strip: Strip, shift: int, first: int, last: int, evidence: float) -> list[Crossing]:
        t, run, width, crossings = strip.t, self._run, (last + 1 - first) * strip.pitch, []
        if run is None:
            run = _Run(t, t, self._tail if self._tail_reach > 0 else 0, length=-shift / 2)
        elif run.covering and shift:
            edges = _outline_edges(strip.cells, shift, first, last)
            whole = abs(run.length) >= max(tuned.PIECE * run.width, tuned.MIN_PIECE)
            seam = max(edges) > max(tuned.SEAM, tuned.SEAM_RATIO * run.edges / max(run.steps, 1))
            if whole and (seam or run.neck < tuned.NECK * min(width, run.width)):
                run.ended_t = t
                crossings = self._close(run)
                run = _Run(t, t, self._tail, touching=True, length=-shift / 2)
            elif abs(run.length) > 1.5:  # past its own front edge
                run.edges, run.steps = run.edges + sum(edges) / len(edges), run.steps + 1
                run.neck = min(run.neck, width) if whole else math.inf
        run.length += run.gap + shift
        run.path += abs(shift)
        run.evidence += evidence
        run.width, run.gap, run.covering, run.ended_t = max(run.width, width), 0, True, t
        self._run = run
        return crossings

    def _close(self, run: _Run) -> list[Crossing]:
        self._run = None
        crossed = (
            abs(run.length) >= max(tuned.MIN_LENGTH, run.path / 2) and run.evidence >= tuned.MIN_EVIDENCE
        )
        is_tail = abs(run.length) < run.shortest and (run.touching or run.evidence < self._evidence / 2)
        if is_tail or not crossed:
            return []
        self._evidence = run.evidence
        self._tail = max(tuned.PIECE * run.width, tuned.MIN_PIECE if run.covering else 0)
        self._tail_reach = tuned.FRAGMENT * run.width - abs(run.gap)
        return [Crossing(run.began_t, run.ended_t, 1 if run.length > 0 else -1)]


def _outline_edges(cells: np.ndarray, shift: int, first: int, last: int) -> list[float]:
    """For each slice that just passed, the weaker edge at an item's two sides. A label reaches neither."""
    passed = cells[ON_LINE - 1 + min(shift + 1, 0) : ON_LINE + 2 + max(shift - 1, 0)]
    edges = np.maximum(abs(passed[2:] - passed[1:-1]), abs(passed[2:] - passed[:-2])).tolist()
    sides = slice(max(first - 1, 0), first + 2), slice(last - 1, last + 2)
    return [min(max(edge[sides[0]]), max(edge[sides[1]])) for edge in edges]
