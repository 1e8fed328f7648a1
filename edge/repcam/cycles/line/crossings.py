"""Counts the items that cross a line, each way apart.

It works as a line-scan camera with an encoder does. Block matching between strips measures how far things
have travelled across the line, and that travel is the clock, so a slow belt, a fast one and one that stops
look alike. At each step the slice on the line is compared with the background, the heaviest of a few running
averages. A place on the line is covered where it has lately seen motion and differs from the background in
tone, or has lost the background's grain, as under a box on rollers. `items` counts what covers it by its
outline, and `rows` adds the items of a dense row, which show none.
"""

import math
from collections.abc import Sequence

from repcam.config.schema import LINE_PAUSE_S
from repcam.cycles.line.background import Background
from repcam.cycles.line.items import Items
from repcam.cycles.line.odometer import Odometer
from repcam.cycles.line.outlines import stretches
from repcam.cycles.line.rows import Rows
from repcam.cycles.line.runs import Crossing
from repcam.motion.strip import Strip


class CrossingDetector:
    """Gives each crossing once, soon after its `ended_t`."""

    def __init__(self) -> None:
        self._scan: _Scan | None = None

    @property
    def busy_until(self) -> float:
        """When an item that is on the line last moved."""
        return self._scan.items.covered_t if self._scan else -math.inf

    def feed(self, strip: Strip) -> Sequence[Crossing]:
        if self._scan is None or strip.has_jumped:
            self._scan = _Scan(strip)
        return self._scan.feed(strip)

    def flush(self) -> Sequence[Crossing]:
        """At the end of a clip: an item that is well over the line counts. The past is then forgotten."""
        scan, self._scan = self._scan, None
        return scan.items.flush() if scan else ()


class _Scan:
    def __init__(self, strip: Strip) -> None:
        self._odometer, self._background = Odometer(strip.cells), Background(strip.cells)
        self.items, self._rows, self._step_t = Items(), Rows(), strip.t
        self._travelled_t = strip.t
        self._stood = math.inf, math.inf  # from when its last standstill was one, and until when

    def feed(self, strip: Strip) -> list[Crossing]:
        crossings, travel = self.items.expire(strip.t), 0.0
        if self.items.drop_scenery(strip.t):
            self._background.adopt(strip.cells)
        if step := self._odometer.step(strip.cells):
            travel, covered = step.travel, self._background.cover(strip.cells, step, strip.t - self._step_t)
            self._step_t = strip.t
            crossings += self.items.step(strip, step, [] if covered is None else stretches(covered))
        if missed := self._rows.step(strip, travel, self.items.lanes, len(crossings)):
            self.items.forget_pieces(missed[-1].ended_t)
        if strip.t - self._travelled_t > LINE_PAUSE_S:
            self._stood = self._travelled_t + LINE_PAUSE_S, strip.t
        self._travelled_t = strip.t if travel else self._travelled_t
        return [
            one._replace(resumed_t=min(self._stood[1], one.ended_t)) if one.ended_t > self._stood[0] else one
            for one in missed + crossings
        ]
