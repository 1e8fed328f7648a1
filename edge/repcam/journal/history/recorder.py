"""Turns events, and whether the camera sees, into facts. It only changes memory."""

import logging
from collections import deque
from collections.abc import Callable, Sequence

from repcam.config.schema import ZoneConfig
from repcam.events import Alarm, Cycle
from repcam.journal.history.facts import Fact, Kind, Series

MAX_WAITING = 50_000
IDLE_MARK_MS = 60_000
"""How often a device with nothing to count notes that it still watches."""
SILENT_S = 2.5
"""With no frame for this long, nothing was seen."""
_UNSURE_MS = 1500  # it takes this long to tell that a picture has gone dark or frozen
_DRIFT_MS = 500  # more than the jitter of a frame's arrival

log = logging.getLogger(__name__)


class Recorder:
    def __init__(self, now: Callable[[], int]) -> None:
        """`now` is the facts' clock, in milliseconds."""
        self.facts: deque[Fact] = deque(maxlen=MAX_WAITING)
        self._now = now
        self._zones: dict[str, ZoneConfig] = {}
        self._series: dict[tuple[str, str], Series] = {}
        self._noted_until = now()
        self._seen_at: int | None = None  # the last frame, unless blind
        self._frames_offset: int | None = None

    def adopt_zones(self, zones: Sequence[ZoneConfig]) -> None:
        self.note_time(to_the_end=True)
        self._zones, self._series = {zone.name: zone for zone in zones}, {}

    def see(self, t: float | None) -> None:
        """The time of a good frame, several times a second, or None once the camera is blind."""
        if t is None:
            self._lose_sight()
            return
        now = self._now()
        offset = now - round(1000 * t)
        # Kept while it can be, so that each cycle begins exactly where the last ended.
        if self._frames_offset is None or abs(offset - self._frames_offset) > _DRIFT_MS:
            self._frames_offset = offset
        self._check_sight(now)
        if self._seen_at is None:
            self._note(Kind.BLIND, now)
            self._add_span(Kind.SEEN, now, 0)  # cycles belong to the watch that began before them
        self._seen_at = now

    def add(self, event: Cycle | Alarm) -> Fact:
        now = self._now()
        if isinstance(event, Alarm):
            fact = Fact(self._series_of(event.zone), Kind[f"{event.alarm}_{event.state}".upper()], now, 0)
        else:
            offset = now - round(1000 * event.t) if self._frames_offset is None else self._frames_offset
            began, ended = round(1000 * event.began_t), round(1000 * event.ended_t)
            kind = Kind.FIRST_CYCLE if event.count == 1 else Kind.CYCLE
            fact = Fact(self._series_of(event.zone, event.activity), kind, ended + offset, ended - began)
        if len(self.facts) == MAX_WAITING:
            log.warning("the journal cannot be saved; dropping the oldest of its history")
        self.facts.append(fact)
        return fact

    def note_time(self, *, to_the_end: bool = False) -> None:
        """Notes how the time since the last note has passed."""
        self._check_sight(now := self._now())
        if self._seen_at is None:
            self._note(Kind.BLIND, now)
        else:
            self._note(Kind.SEEN, self._seen_at - (0 if to_the_end else _UNSURE_MS))

    @property
    def is_due(self) -> bool:
        return bool(self.facts) or self._now() - self._noted_until >= IDLE_MARK_MS

    def take(self) -> list[Fact]:
        facts = list(self.facts)
        self.facts.clear()
        return facts

    def put_back(self, facts: list[Fact]) -> None:
        self.facts = deque([*facts, *self.facts], MAX_WAITING)

    def _check_sight(self, now: int) -> None:
        if self._seen_at is not None and now - self._seen_at > 1000 * SILENT_S:
            self._lose_sight()

    def _lose_sight(self) -> None:
        if self._seen_at is not None:
            self._note(Kind.SEEN, self._seen_at - _UNSURE_MS)
        self._seen_at = None

    def _note(self, kind: Kind, until: int) -> None:
        if until > self._noted_until:
            self._add_span(kind, until, until - self._noted_until)
            self._noted_until = until

    def _add_span(self, kind: Kind, ended: int, length: int) -> None:
        self.facts.extend(Fact(self._series_of(zone), kind, ended, length) for zone in self._zones)

    def _series_of(self, zone: str, activity: str = "") -> Series:
        if (key := (zone, activity)) not in self._series:
            self._series[key] = Series.of(self._zones.get(zone) or ZoneConfig(name=zone), activity)
        return self._series[key]
