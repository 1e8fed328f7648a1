"""The tables into which facts are folded, and how an hour or a day of one is packed.

Each is an int64 array with a row for each span of time: its end and length in milliseconds, then columns
of its own. Rows only add up, so a late cycle is one more row, and a stored row is at most cut in two.
"""

import zlib
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from repcam.journal.shifts import DAY, HOUR

QUANTILES = 9
ENDED, LENGTH = 0, 1
# The further columns of WORK. CENTRE and WIDTH are the mean and deviation of when its timed cycles ended.
CYCLES, BUSY, TIMED, CENTRE, WIDTH, SLOPE, QUANTILE = range(2, 9)
# Of TIME.
RUNNING, STOPPED, BLIND, STOPS = range(2, 6)
# Of CYCLES, SETS and ALARMS.
IS_FIRST, COUNT, KIND = 2, 3, 2
# Of ODD and REPS, whose facts tell what these are.
WHY, SIZE, OUT, HELD = 2, 2, 3, 4


class Table(IntEnum):
    """The numbers are stored. Those below WORK are details, which are kept for less long than the rest."""

    CYCLES = 0
    SETS = 1
    """A bout comes in pieces, of which one IS_FIRST."""
    SHORT_STOPPAGES = 2
    STEPS = 3
    """Like WORK, for one step. BUSY is its time waiting."""
    LEFT_OUT = 4
    ODD = 5
    REPS = 6
    WORK = 10
    """A row for each slot: a quarter hour, or the part of it on one side of a shift's or break's edge."""
    TIME = 11
    """Likewise."""
    STOPPAGES = 12
    SEEN = 13
    BLIND = 14
    ALARMS = 15
    INFERRED = 16
    ODD_SUMS = 17
    """For each slot, its odd CYCLES."""
    RESTS = 18

    @property
    def columns(self) -> int:
        return _COLUMNS.get(self, 2)

    @property
    def block_ms(self) -> int:
        """The time that one block covers."""
        return HOUR if self in (Table.CYCLES, Table.REPS) else DAY

    def empty(self) -> np.ndarray:
        return np.zeros((0, self.columns), np.int64)


_COLUMNS = {Table.CYCLES: 3, Table.SETS: 4, Table.WORK: QUANTILE + QUANTILES, Table.TIME: 6, Table.ALARMS: 3}
_COLUMNS |= {Table.STEPS: QUANTILE + QUANTILES, Table.ODD: 3, Table.REPS: 5, Table.ODD_SUMS: 3}


def summed(time: np.ndarray) -> np.ndarray:
    """Rows of TIME, with one for each slot."""
    time = time[np.lexsort((time[:, LENGTH], time[:, ENDED]))]
    firsts = np.flatnonzero(np.diff(time[:, :RUNNING], axis=0, prepend=-1).any(axis=1))
    return np.column_stack([time[firsts, :RUNNING], np.add.reduceat(time[:, RUNNING:], firsts)])


def pack(rows: np.ndarray, block_began: int) -> bytes:
    """An end is stored as the gap before its span, which is mostly 0. Like bytes go together, for zlib."""
    small = rows.copy()
    small[:, ENDED] = np.diff(rows[:, ENDED], prepend=block_began) - rows[:, LENGTH]
    return zlib.compress(small.astype("<i4", order="C").view(np.uint8).T.tobytes(), 1)


def unpack(table: Table, blocks: Sequence[tuple[int, bytes]], after: Sequence[np.ndarray] = ()) -> np.ndarray:
    """The rows of these blocks, each with when it began, and then those of `after`. Each column is
    contiguous, as reports work by the column."""
    planes = [
        np.frombuffer(zlib.decompress(one), np.uint8).reshape(table.columns, 4, -1) for _, one in blocks
    ]
    sizes = np.array([one.shape[2] for one in planes], int)
    stored = sizes.sum()
    rows = np.empty((stored + sum(map(len, after)), table.columns), np.int64, order="F")
    rows[stored:] = np.concatenate([table.empty(), *after])
    if stored:
        joined, words = np.concatenate(planes, axis=2), np.empty((table.columns, stored, 4), np.uint8)
        for byte in range(4):
            words[..., byte] = joined[:, byte]
        rows.T[:, :stored] = words.view("<i4")[..., 0]
        passed = np.append(0, (rows[:stored, ENDED] + rows[:stored, LENGTH]).cumsum())
        origins = np.array([began for began, _ in blocks]) - passed[sizes.cumsum() - sizes]
        rows[:stored, ENDED] = passed[1:] + origins.repeat(sizes)
    return rows
