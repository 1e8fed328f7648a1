"""The rhythms in a kept trace: when, where and how many cycles."""

from typing import NamedTuple

import numpy as np

from repcam.clip.bouts import find_bouts
from repcam.motion.trace import COLUMN, ROW, Box, Trace

MARGIN_S = 2.0
"""Kept on either side of a rhythm, so that it is found again as it was at first."""


class Rhythm(NamedTuple):
    start_s: float
    end_s: float
    cycles: int
    box: Box

    @property
    def cycle_s(self) -> float:
        return (self.end_s - self.start_s) / max(self.cycles, 1)


def find_rhythms(trace: Trace) -> list[Rhythm]:
    rhythms = []
    for bout in find_bouts(trace):
        if not bout.is_trimmed:  # the daemon would not have believed it
            top, left, bottom, right = map(round, np.median([cycle.box for cycle in bout.cycles], axis=0))
            rhythms.append(Rhythm(bout.start_s, bout.end_s, len(bout.cycles), (top, left, bottom, right)))
    return rhythms


def longest_rhythm(trace: Trace) -> Rhythm | None:
    return max(find_rhythms(trace), key=lambda rhythm: rhythm.cycles, default=None)


def inside(trace: Trace, box: Box) -> np.ndarray:
    """For each of the trace's cells."""
    rows, columns = trace.cells[:, ROW].astype(int), trace.cells[:, COLUMN].astype(int)
    return (rows >= box[0]) & (columns >= box[1]) & (rows <= box[2]) & (columns <= box[3])
