"""One spell of an activity: its count so far, and the swings that it holds back while in doubt."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from repcam.cycles.counter import Counter
from repcam.cycles.history import History
from repcam.cycles.tally import Tally
from repcam.events import Cycle
from repcam.motion.trace import EVERYWHERE, Box
from repcam.recognition.model import Activity


@dataclass
class Bout:
    activity: Activity
    history: History
    tally: Tally
    start_s: float
    end_s: float
    confidence: float
    box: Box = EVERYWHERE
    lost_s: float | None = None
    """When its rhythm was lost."""
    far_s: float = 0.0
    """Since when it has surely looked like something else."""
    seen_from_s: float = -math.inf
    """Where the last window on it began."""
    baseline_distance: float = 1.0
    in_doubt: bool = False
    count: int = 0
    """The cycles given out."""
    _last_end_s: float | None = None
    _held: list[Counter] = field(default_factory=list)

    def take(self, counter: Counter, *, final: bool = False, until: float = math.inf) -> None:
        self.tally.take(counter, final=final, until=until)
        self.box = counter.box
        if self.tally.begin is not None:
            self.end_s = self.history.seconds(self.tally.end)

    def new_cycles(self, zone: str, t: float) -> Iterator[Cycle]:
        """Each begins where the last one ended, so a rest belongs to the cycle that follows it."""
        while self.tally.ends:
            began_s = self.start_s if self._last_end_s is None else self._last_end_s
            self._last_end_s = max(self.history.seconds(self.tally.ends.popleft()), began_s)
            self.count += 1
            yield Cycle(self.activity.name, zone, t, began_s, self._last_end_s, self.count)

    def hold(self, counter: Counter) -> None:
        """Leaves its swings uncounted until `release`, since they may be the next bout's."""
        if counter not in self._held:
            self._held.append(counter)

    def release(self) -> None:
        for counter in self._held:
            self.take(counter)
        self._held.clear()
