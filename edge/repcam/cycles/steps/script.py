"""One cycle in fine detail, with the step that each of its states belongs to.

It is made of a single cycle and never refined, so its beginning and its steps stay where they were put.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.decoder import Decoder
from repcam.cycles.history import History
from repcam.cycles.lattice import AREA, Lattice
from repcam.cycles.steps.slices import Gauge, Slicer, total_effort
from repcam.motion.trace import Trace

MOST_STATES = 256
_LEAST_STATES = 3  # of a step


class Mark(NamedTuple):
    """A step as the user has shown it."""

    name: str
    ended_t: float


class Part(NamedTuple):
    """A step within a script."""

    name: str
    states: int
    after_s: float
    before_s: float
    """Where the user put its end: after the end of its last slice, and before that of the next slice."""
    is_sharp: bool
    """Its last slice is quicker than the next, and so tells better when it has ended."""


class StillStepError(ValueError):
    """Its argument is the name of a step that holds too little motion to be found again."""


@dataclass(frozen=True, eq=False)
class Script:
    gauge: Gauge
    rows: np.ndarray
    """float32 (state, feature), before their mean is taken off."""
    moved: float
    """Pixels."""
    parts: tuple[Part, ...] = ()

    @cached_property
    def states(self) -> np.ndarray:
        return self.centred(self.rows)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.parts)

    @cached_property
    def part_of(self) -> np.ndarray:
        """For each state."""
        sizes = [part.states for part in self.parts] or [len(self.rows)]
        return np.repeat(np.arange(len(sizes)), sizes)

    @cached_property
    def _mean(self) -> np.ndarray:
        return np.asarray(self.rows.mean(axis=0))

    def centred(self, rows: np.ndarray) -> np.ndarray:
        rows = rows - self._mean
        return np.asarray(rows / (np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None] + np.float32(1e-6)))


def gauge_for(history: History, first: float, last: float, focus: np.ndarray) -> Gauge:
    """For cycles like the one between these positions."""
    edges = np.array([first, last])
    rate = history.motion(edges)[0, AREA] @ focus / (np.ptp(history.seconds(edges)) + 1e-6)
    gauge = Gauge(focus, np.inf, float(tuned.STILL * rate))
    states = min(tuned.SLICES, last - first)
    return gauge._replace(effort=total_effort(history, gauge, first, last) / states + 1e-6)


def shown_script(trace: Trace, lattice: Lattice, gauge: Gauge, marks: Sequence[Mark]) -> Script:
    """The trace holds just the cycle. It is cut more finely if a step is small."""
    while True:
        script = _cut(trace, lattice, gauge, marks)
        if not marks or (least := min(script.parts, key=lambda part: part.states)).states >= _LEAST_STATES:
            return script
        if not 0 < 1.5 * len(script.rows) < MOST_STATES:
            raise StillStepError(least.name)
        gauge = gauge._replace(effort=gauge.effort / 1.5)


def _cut(trace: Trace, lattice: Lattice, gauge: Gauge, marks: Sequence[Mark]) -> Script:
    history = History(lattice, 1, trace.times[0])
    decoder, slicer, ends = Decoder(history, 1), Slicer(history, gauge, 0, 2 * MOST_STATES), [0]
    for times in pairwise([-np.inf, *(mark.ended_t for mark in marks[:-1]), np.inf]):
        for sample in trace.between(*times).samples():
            decoder.feed(sample)
            slicer.read(sample.t)
        slicer.read(np.inf)  # no slice spans two steps
        ends.append(slicer.count)
    _, slices, rows = slicer.since(0)
    ended_t = [trace.times[0], *slices["ended_t"].tolist(), trace.times[-1]]
    lengths_s = [0, *(slices["ended_t"] - slices["began_t"]).tolist(), 0]
    parts = (
        Part(
            name,
            last - first,
            float(t - ended_t[last]),
            float(ended_t[last + 1] - t),
            lengths_s[last] < lengths_s[last + 1],
        )
        for (name, t), (first, last) in zip(marks, pairwise(ends), strict=False)
    )
    return Script(gauge, rows, float(slices["moved"].sum()), tuple(parts))
