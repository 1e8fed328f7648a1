"""Turns events, and whether each zone is seen, into facts. It only changes memory."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from repcam.config.schema import ZoneConfig
from repcam.events import Alarm, Cycle, Uncounted
from repcam.journal.history.facts import Fact, Kind, Series
from repcam.journal.history.inside import facts_inside

MAX_WAITING = 50_000
IDLE_MARK_MS = 60_000
"""How often a device with nothing to count notes that it still watches."""
SILENT_S = 2.5
"""With no frame for this long, nothing was seen."""
_UNSURE_MS = 1500  # it takes this long to tell that a picture has gone dark, or a zone is hidden
_DRIFT_MS = 500  # more than the jitter of a frame's arrival

log = logging.getLogger(__name__)


@dataclass
class _Sight:
    noted_until: int
    seen_at: int | None = None
    """The last frame, unless blind."""


class Recorder:
    def __init__(self, now: Callable[[], int]) -> None:
        """`now` is the facts' clock, in milliseconds."""
        self.facts: deque[Fact] = deque(maxlen=MAX_WAITING)
        self._now = now
        self._zones: dict[str, ZoneConfig] = {}
        self._series: dict[tuple[str, str, int], Series] = {}
        self._sights: dict[str, _Sight] = {}
        self._began: dict[str, float] = {}  # each zone's bout
        self._noted_at = now()
        self._frames_offset: int | None = None

    def adopt_zones(self, zones: Sequence[ZoneConfig]) -> None:
        self.note_time(to_the_end=True)
        self._zones, self._series = {zone.name: zone for zone in zones}, {}
        # A renamed zone must carry on its watch.
        other = next(iter(self._sights.values()), _Sight(self._noted_at))
        self._sights = {name: self._sights.get(name) or replace(other) for name in self._zones}

    def see(self, t: float | None, hidden: Collection[str] = ()) -> None:
        """The time of a good frame, several times a second, or None once the camera is blind."""
        if t is None:
            for zone in self._sights:
                self._lose_sight(zone)
            return
        now = self._now()
        offset = now - round(1000 * t)
        # Kept while it can be, so that each cycle begins exactly where the last ended.
        if self._frames_offset is None or abs(offset - self._frames_offset) > _DRIFT_MS:
            self._frames_offset = offset
        for zone, sight in self._sights.items():
            if sight.seen_at is not None and (zone in hidden or now - sight.seen_at > 1000 * SILENT_S):
                self._lose_sight(zone)
            if zone not in hidden:
                self._regain_sight(zone, now)

    def add(self, event: Cycle | Alarm, *, has_job: bool = False) -> Fact:
        if isinstance(event, Alarm):
            kind = Kind[f"{event.alarm}_{event.state}".upper()]
            return self._append(Fact(self._series_of(event.zone), kind, self._now(), 0))
        kind = Kind.FIRST_CYCLE if event.count == 1 else Kind.CYCLE
        fact = self._add_work(event, self._series_of(event.zone, event.activity, event.net), kind)
        if event.inferred:
            self._append(fact._replace(kind=Kind.INFERRED))
        else:
            self._began[event.zone] = event.began_t if event.count == 1 else self._began.get(event.zone, 0)
            zone = self._zones.get(event.zone) or ZoneConfig(name=event.zone)
            for one in facts_inside(event, fact, zone, event.ended_t - self._began[event.zone]):
                self._append(one._replace(kind=Kind.REP) if has_job and one.kind == Kind.REP_OF_SET else one)
        return fact

    def add_uncounted(self, work: Uncounted) -> None:
        self._add_work(work, self._series_of(work.zone), Kind.UNCOUNTED)

    def note_time(self, *, to_the_end: bool = False) -> None:
        """Notes how the time since the last note has passed."""
        self._noted_at = now = self._now()
        for zone, sight in self._sights.items():
            if sight.seen_at is not None and now - sight.seen_at > 1000 * SILENT_S:
                self._lose_sight(zone)
            if sight.seen_at is None:
                self._note(zone, Kind.BLIND, now)
            else:
                self._note(zone, Kind.SEEN, sight.seen_at - (0 if to_the_end else _UNSURE_MS))

    @property
    def is_due(self) -> bool:
        return bool(self.facts) or self._now() - self._noted_at >= IDLE_MARK_MS - _UNSURE_MS

    def take(self) -> list[Fact]:
        facts = list(self.facts)
        self.facts.clear()
        return facts

    def put_back(self, facts: list[Fact]) -> None:
        self.facts = deque([*facts, *self.facts], MAX_WAITING)

    def _add_work(self, work: Cycle | Uncounted, series: Series, kind: Kind) -> Fact:
        offset = self._now() - round(1000 * work.t) if self._frames_offset is None else self._frames_offset
        began, ended = round(1000 * work.began_t), round(1000 * work.ended_t)
        return self._append(Fact(series, kind, ended + offset, ended - began))

    def _append(self, fact: Fact) -> Fact:
        if len(self.facts) == MAX_WAITING:
            log.warning("the journal cannot be saved; dropping the oldest of its history")
        self.facts.append(fact)
        return fact

    def _regain_sight(self, zone: str, now: int) -> None:
        if (sight := self._sights[zone]).seen_at is None:
            self._note(zone, Kind.BLIND, now)
            # Cycles belong to the watch that began before them.
            self.facts.append(Fact(self._series_of(zone), Kind.SEEN, now, 0))
        sight.seen_at = now

    def _lose_sight(self, zone: str) -> None:
        if (seen_at := self._sights[zone].seen_at) is not None:
            self._note(zone, Kind.SEEN, seen_at - _UNSURE_MS)
        self._sights[zone].seen_at = None

    def _note(self, zone: str, kind: Kind, until: int) -> None:
        if until > (sight := self._sights[zone]).noted_until:
            self.facts.append(Fact(self._series_of(zone), kind, until, until - sight.noted_until))
            sight.noted_until = until

    def _series_of(self, zone: str, activity: str = "", net: int = 1) -> Series:
        if (key := (zone, activity, net)) not in self._series:
            series = Series.of(self._zones.get(zone) or ZoneConfig(name=zone), activity)
            self._series[key] = series._replace(parts_per_cycle=net * series.parts_per_cycle)
        return self._series[key]
