"""Looks for work in the parts of the picture that no zone watches. That costs about as much as a zone does,
so it runs only while someone uses the page, and for a while after."""

import math
import time
from collections import deque
from collections.abc import Sequence

import numpy as np

from repcam.config.schema import Config
from repcam.cycles.counter import Counter
from repcam.cycles.lattice import Lattice
from repcam.cycles.memory import Memory
from repcam.motion.trace import COLUMN, ROW
from repcam.motion.tracer import Tracer
from repcam.rect import WHOLE_FRAME, Rect
from repcam.sources.frame import Frame
from repcam.web.traces.tape import Copy, Tape, only, pieces_of

AWAKE_S = 900.0
_MOST_WAITING, _TAPE_BYTES = 2048, 2 << 20


class Scout:
    def __init__(self) -> None:
        self.memory, self.tape = Memory(), Tape()
        self._awake_until, self._grid = -math.inf, (0, 0)
        self._tracer: Tracer | None = None
        self._counter: Counter | None = None
        self._waiting: deque[Copy] = deque(maxlen=_MOST_WAITING)

    def wake(self) -> None:
        self._awake_until = time.monotonic() + AWAKE_S

    def see(self, frame: Frame) -> None:
        """On the live path."""
        if time.monotonic() > self._awake_until:
            self._tracer = None
            return
        self._tracer = self._tracer or Tracer()
        if sample := self._tracer.feed(frame):
            self._waiting.append(Copy.of(sample))

    def catch_up(self, config: Config, found: Sequence[Rect]) -> None:
        """It leaves out what a zone has `found` as well, since a small, slow machine shows sooner alone."""
        taken = [*found, *(one.rect for one in (*config.ignore, *config.zones) if one.rect != WHOLE_FRAME)]
        for piece in pieces_of([self._waiting.popleft() for _ in range(len(self._waiting))]):
            if not self._counter or (piece.times[0], piece.grid) != (self.tape.end_s, self._grid):
                self._grid = piece.grid
                self.memory.kept = [
                    one for one in self.memory.kept if one.template.lattice.grid == piece.grid
                ]
                self._counter = Counter(Lattice(piece.grid, WHOLE_FRAME), piece.times[0], self.memory)
            is_free = np.ones(piece.grid, bool)
            for rect in taken:
                is_free[rect.slices(*piece.grid)] = False
            self.tape.add(piece := only(piece, is_free[piece.cells[:, ROW], piece.cells[:, COLUMN]]))
            for sample in piece.samples():
                self._counter.feed(sample)
        while self.tape.size > _TAPE_BYTES:
            self.tape.drop_oldest()
        if not self._tracer and self._counter:
            self.memory, self.tape, self._counter = Memory(), Tape(), None
