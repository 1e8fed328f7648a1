"""What passes between a zone's counting and the service, beside samples and events."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from repcam.bouts.labels import Label
from repcam.cycles.span import Span
from repcam.cycles.steps.inspector import Inspector

_EXPLAINED = 32  # spells


@dataclass
class Asides:
    labels: deque[Label] = field(default_factory=lambda: deque(maxlen=_EXPLAINED))
    """Of the last few rhythms, whether they started a bout or not."""
    uncounted: deque[Span] = field(default_factory=lambda: deque(maxlen=1024))
    """The cycles of work that is not to be reported. Its reader empties it."""
    rival_t: float = -math.inf
    """When a second mover last lost a cycle, as the first had the bout."""
    items_fill_line: Callable[[], bool] = bool
    """Whether a belt's items are often so large that they hide its rails."""
    inspector: Inspector | None = None
    covered: tuple[float, float] | None = None
    """The first and last time, since the last cycle, at which the machine could not be seen."""
