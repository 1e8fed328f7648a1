"""A run is what one thing has covered of the line so far. Once it has ended, it may be a crossing."""

import math
import statistics
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from repcam.cycles.line import parameters as tuned
from repcam.cycles.line.outlines import Stretch
from repcam.motion.strip import ALONG


class Crossing(NamedTuple):
    began_t: float
    """When the item reached the line."""
    ended_t: float
    """When it left."""
    side: int
    """+1 if it went toward the normal (y2 - y1, x1 - x2), else -1."""
    speed: float = 0.0
    """In cells a second while it moved, or 0 if that is not known."""
    reach: float = 0.0
    """In lengths of the line: from the first place that it covered to the last, and what stirred beyond."""
    resumed_t: float = -math.inf
    """When the belt last moved on, after standing for longer than a bout waits."""


@dataclass(eq=False)
class Run:
    began_t: float
    ended_t: float
    place: Stretch
    """Where it last lay on the line."""
    after: "Tail | None"
    length: float
    """Net travel, signed."""
    path: float = 0.0
    """Travel either way."""
    speeds: deque[float] = field(default_factory=lambda: deque(maxlen=64))
    hull: tuple[int, int] = ALONG, 0
    beyond: float = 0.0
    unbroken: float = 0.0
    longest: float = 0.0
    """Travel since its last gap, and the most between two gaps."""
    width: float = 0.0
    neck: float = math.inf
    evidence: float = 0.0
    peak: float = 0.0
    """The most evidence in one step."""
    edges: float = 0.0
    """The sum of `steps` measures of how its outline changes."""
    steps: int = 0
    covering: bool = True
    gap: float = 0.0
    is_solid: bool = False
    beside: float = 0.0
    """The width of the widest run that has lain beside it."""
    touching: bool = False
    has_seam: bool = False
    moved_t: float = math.inf
    pieces: list["Run"] = field(default_factory=list)
    """Before it, that touch it and may be parts of the same item."""
    is_train: bool = False
    """It touches items that have been counted."""

    def is_fragment(self) -> bool:
        return abs(self.length) < max(tuned.FRAGMENT * self.width, tuned.MIN_LENGTH)

    def absorb(self, earlier: "Run") -> None:
        self.began_t, self.width = min(self.began_t, earlier.began_t), max(self.width, earlier.width)
        self.evidence, self.longest = self.evidence + earlier.evidence, max(self.longest, earlier.longest)
        self.hull = min(self.hull[0], earlier.hull[0]), max(self.hull[1], earlier.hull[1])
        self.speeds, self.beyond = self.speeds + earlier.speeds, max(self.beyond, earlier.beyond)

    def tail(self) -> "Tail":
        shortest = max(tuned.PIECE * self.width, tuned.MIN_PIECE if self.covering else 0)
        return Tail(self.place, shortest, tuned.FRAGMENT * self.width - abs(self.gap), self.evidence)

    def crossing(self) -> Crossing | None:
        """None unless its net travel took it over the line: light does not travel, and what backs off nets
        none. Nor is the tail of an item, or a sliver beside one, an item itself."""
        length, tail = abs(self.length), self.after
        has_crossed = (
            max(tuned.MIN_LENGTH, tuned.STRAIGHT * self.path) <= length
            and self.longest >= tuned.UNBROKEN
            and self.evidence >= tuned.MIN_EVIDENCE
        )
        is_tail = tail and length < tail.shortest and (self.touching or self.evidence < tail.evidence / 2)
        if is_tail or not has_crossed or self.width < tuned.SLIVER * self.beside:
            return None
        speed = statistics.median(self.speeds or [length / (self.ended_t - self.began_t + 1e-3)])
        side, reach = 1 if self.length > 0 else -1, (self.hull[1] + 1 - self.hull[0]) / ALONG + self.beyond
        return Crossing(self.began_t, self.ended_t, side, speed, reach)


@dataclass
class Tail:
    """What may still belong to the last item."""

    place: Stretch
    shortest: float
    """Any shorter, a run is the tail of that item, if it touches it or is much fainter."""
    reach: float
    evidence: float
