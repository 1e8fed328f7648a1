"""What a counter of cycles gives out, and what bouts are made from."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from repcam.events import Inside
from repcam.motion.trace import EVERYWHERE, Box, Sample

UNREPORTED = ""
"""The activity of a cycle that makes no event. If it ran backwards, it is taken off the next."""


class Span(NamedTuple):
    """The motion of one cycle."""

    activity: str
    began_t: float
    ended_t: float
    confidence: float
    pause_s: float
    """The rest after it that ends its bout."""
    box: Box = EVERYWHERE
    mover: int = 0
    """It changes when another mover takes over, which begins another bout."""
    match: float = 1.0
    size: float = 1.0
    """Its similarity with its template, and how much moved, each against a usual cycle's."""
    template: int = 0
    """The number of its template, if it has one."""
    inferred: bool = False
    resumed_t: float = -math.inf
    """When it went on, if it stood half done for longer than a bout waits."""
    net: int = 1
    """As in `Cycle`."""
    inside: Inside = Inside()
    decoded: tuple[float, float] | None = None
    """When the decoder's pass began and ended, if the cycle's own times have been found more exactly."""

    def inspected(self, began_t: float, ended_t: float, inside: Inside) -> "Span":
        return Span._make((self.activity, began_t, ended_t, *self[3:-2], inside, self.decoded or self[1:3]))


class CycleCounter(Protocol):
    """Gives out each cycle once, in order, when it has ended."""

    @property
    def busy_until(self) -> float:
        """The last time at which a cycle that is yet to be given out may have been under way."""

    def feed(self, sample: Sample) -> Sequence[Span]: ...

    def drain(self) -> Sequence[Span]:
        """When the stream breaks off: the cycles that are all but done."""

    def flush(self) -> Sequence[Span]:
        """At the end of the stream."""
