"""A zone's last minutes of trace, as pieces of about a second, and a small form in which to keep a part."""

import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from repcam.motion.trace import CELL_COLUMNS, MOMENT_COLUMNS, Sample, Trace

LONGEST_S = 150.0


class Tape:
    def __init__(self) -> None:
        self.size = 0
        self._pieces: deque[Trace] = deque()

    @property
    def end_s(self) -> float:
        return float(self._pieces[-1].times[-1]) if self._pieces else 0.0

    def add(self, piece: Trace) -> None:
        """One that does not follow on begins the tape anew."""
        if self._pieces and (piece.times[0] != self.end_s or piece.grid != self._pieces[-1].grid):
            self._pieces, self.size = deque(), 0
        self._pieces.append(piece)
        self.size += _size(piece)
        while len(self._pieces) > 1 and self.end_s - self._pieces[0].times[0] > LONGEST_S:
            self.drop_oldest()

    def drop_oldest(self) -> None:
        self.size -= _size(self._pieces.popleft())

    def cut(self, start_s: float, end_s: float = np.inf) -> Trace | None:
        """As much of that time as it still holds."""
        pieces = [one for one in list(self._pieces) if one.times[-1] > start_s and one.times[0] < end_s]
        trace = join(pieces).between(start_s, end_s) if pieces and start_s < end_s else None
        return trace if trace and len(trace.moments) else None


class Copy(NamedTuple):
    """A sample, as the live path leaves it for another thread."""

    grid: tuple[int, int]
    since: float
    t: float
    cells: bytes

    @classmethod
    def of(cls, sample: Sample) -> "Copy":
        return cls(sample.grid, sample.since, sample.t, sample.cells.tobytes())


def _piece_of(copies: Sequence[Copy]) -> Trace:
    """Of samples that follow each other."""
    grids, since, times, cells = zip(*copies, strict=True)
    sizes = [len(data) // CELL_COLUMNS for data in cells]
    return trace_of(grids[0], [since[0], *times], sizes, np.frombuffer(bytearray().join(cells), np.uint8))


def pieces_of(copies: Iterable[Copy]) -> Iterator[Trace]:
    """A second at most, and none across a break."""
    run: list[Copy] = []
    for copy in copies:
        if run and ((copy.grid, copy.since) != (run[-1].grid, run[-1].t) or copy.t - run[0].t >= 1):
            yield _piece_of(run)
            run = []
        run.append(copy)
    if run:
        yield _piece_of(run)


def only(trace: Trace, chosen: np.ndarray) -> Trace:
    """`chosen` is True or False for each of its cells."""
    offsets = np.flatnonzero(chosen).searchsorted(trace.offsets)
    return trace._replace(cells=trace.cells[chosen], offsets=offsets)


def trace_of(grid: tuple[int, int], times: Sequence[float], sizes: Sequence[int], cells: np.ndarray) -> Trace:
    """`sizes` are the samples' numbers of cells."""
    offsets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
    moments = np.zeros((len(sizes), 0, MOMENT_COLUMNS), np.float32)
    return Trace(grid, np.array(times, np.float64), offsets, cells.reshape(-1, CELL_COLUMNS), moments)


def join(pieces: Sequence[Trace]) -> Trace:
    times = np.concatenate([pieces[0].times[:1], *(piece.times[1:] for piece in pieces)])
    sizes = np.concatenate([np.diff(piece.offsets) for piece in pieces])
    cells = np.concatenate([piece.cells for piece in pieces])
    return trace_of(pieces[0].grid, times.tolist(), sizes.tolist(), cells)


def pack(trace: Trace) -> bytes:
    # By columns, in which the values are alike, it packs much smaller.
    parts = trace.grid, trace.times.tolist(), np.diff(trace.offsets).tolist(), trace.cells.T.tobytes()
    return zlib.compress(msgspec.msgpack.encode(parts), 1)


def unpack(data: bytes) -> Trace:
    (rows, columns), times, sizes, cells = msgspec.msgpack.decode(zlib.decompress(data))
    return trace_of(
        (rows, columns), times, sizes, np.frombuffer(cells, np.uint8).reshape(CELL_COLUMNS, -1).T.copy()
    )


def _size(piece: Trace) -> int:
    return piece.cells.nbytes + piece.times.nbytes + piece.offsets.nbytes
