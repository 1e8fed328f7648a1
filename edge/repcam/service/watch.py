"""Frames in; events and alarms out, for all zones. The daemon and a replay of a recording both run this."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, Protocol

from repcam.alarms.monitor import Monitors
from repcam.config.schema import Config
from repcam.events import Alarm, AlarmName, Cycle, Event, Reason, Status, Stop, Uncounted
from repcam.journal.history.recorder import SILENT_S
from repcam.journal.shifts import Calendar
from repcam.recognition.model import Model
from repcam.service.doubts import doubts
from repcam.service.health import CameraHealth
from repcam.service.presence import Presence
from repcam.service.sight import Sights
from repcam.service.zones import Zone, Zones
from repcam.sources.frame import Frame

_LOOK_S = 0.095  # at motion and alarms; a little under a tenth, so that every third of 30 frames is due


class ZoneView(NamedTuple):
    status: Status
    moving: bool
    cycle_s: float | None
    stopped_s: float
    alarms: tuple[AlarmName, ...]
    hidden: bool


class Log(Protocol):
    """Is told what is no event."""

    def see(self, t: float | None, hidden: Collection[str] = ()) -> None:
        """The time of each look with the zones that are hidden, and None when the camera goes blind."""

    def add_uncounted(self, work: Uncounted) -> None: ...


class Watch:
    def __init__(
        self,
        health: CameraHealth,
        wall_ms: Callable[[float], int] | None = None,
        log: Log | None = None,
    ) -> None:
        """`wall_ms` tells the time of day at a frame's time; without it there are no shifts."""
        self.health, self.zones, self.monitors = health, Zones(), Monitors()
        self.t, self.sights = 0.0, Sights(self.zones)
        self.shift: str | None = None
        self.has_news = False
        """Whether the last frame changed the camera's health, or whether a zone moves or is hidden."""
        self._wall_ms, self.log = wall_ms, log
        self._calendar, self._is_planned, self._minute = Calendar(), True, -1
        self._presences: dict[str, Presence] = {}
        self._hidden: dict[str, float] = {}  # at the last look
        self._looked_t = -math.inf  # while blind

    def configure(self, config: Config, models: Mapping[str, Model]) -> list[Event | Alarm]:
        self._calendar, self._minute = Calendar(config.shifts), -1
        events = self._noted(self.zones.configure(config, models))
        # A new pipeline misses the cycle under way, which must not pass for a stoppage.
        if events and self.log:
            self.log.see(None)
        self.sights.configure(config)
        self.health.has_belt = any(zone.line for zone in config.zones)
        self.health.set_moved(self.sights.is_moved)
        self._presences = {zone.name: self._presences.get(zone.name) or Presence() for zone in config.zones}
        return events + self.monitors.configure(config.zones, self.t)

    def see(self, frame: Frame) -> list[Event | Alarm]:
        self.t, health = frame.t, self.health
        self.has_news = health.see(frame)
        if health.state in ("ok", "moved") and self.sights.look(frame):
            self.has_news |= health.set_moved(self.sights.is_moved)
        if health.state != "ok":
            return self.finish("camera_lost") if self.has_news else []
        events = self._noted(self.zones.feed(self.sights.lookout.corrected(frame)))
        # A cycle ends a hidden spell. The log must hear of that first, or it takes the spell for a stoppage.
        is_due = not 0 <= frame.t - self._looked_t < _LOOK_S or (events and self._hidden)
        return [*events, *self._look(frame.t)] if is_due else events

    def finish(self, reason: Reason) -> list[Event | Alarm]:
        """Ends each bout, as the camera no longer sees. An alarm stays until the machine is seen to work."""
        if reason == "shutdown" and self._looked_t > -math.inf:
            for name in self.monitors.keys() - self._hidden.keys():
                self.monitors[name].remember(self.t, self._wall_s(self.t), is_last=True)
        self._looked_t = -math.inf
        if reason != "shutdown" and self.log:
            self.log.see(None)
        return self._noted(self.zones.finish(reason))

    def forget(self, file_name: str) -> list[Event | Alarm]:
        """The templates of the zone that has this file."""
        return self._noted(self.zones.forget(file_name))

    def accept_view(self, zone: str = "", *, anew: bool = False) -> list[Event | Alarm]:
        """Takes what one zone or all show now for right. In a view that is moved or `anew`, nothing holds."""
        self.sights.accept(zone, anew=(anew := anew or (self.sights.is_moved and not zone)))
        return [event for name in self.zones.memories for event in self.forget(name)] if anew else []

    def doubts(self) -> list[str]:
        found = (
            doubts(self.t, self.monitors[name], pipeline.asides, self._hidden.get(name))
            for name, _, pipeline in (self.zones if self.health.state == "ok" else ())
        )
        return [doubt for own in found for doubt in own]

    def check_shift(self) -> list[Alarm]:
        """Also while there are no frames, so that a blind camera's alarms end with the shift."""
        # Shifts begin on whole minutes.
        if self._wall_ms and (minute := self._wall_ms(self.t) // 60_000) != self._minute:
            self._minute, was_planned = minute, self._is_planned
            self.shift, self._is_planned = self._calendar.at(minute * 60_000)
            if not was_planned:
                self.monitors.restart(self.t)
        return [] if self._is_planned else self.monitors.silence(self.t)

    def views(self) -> dict[str, ZoneView]:
        return {name: self._view(name, status) for name, status in self.zones.statuses().items()}

    def _view(self, name: str, status: Status) -> ZoneView:
        monitor, sees = self.monitors[name], self._looked_t > -math.inf
        moving = sees and self._presences[name].is_moving(self.t)
        hidden, standstill = sees and name in self._hidden, monitor.standstill
        stopped_s = standstill.stood_s(self.t) if sees and not (status.running or hidden) else 0.0
        return ZoneView(status, moving, standstill.cycle_s, stopped_s, tuple(monitor.raised), hidden)

    def _wall_s(self, t: float) -> int:
        return self._wall_ms(t) // 1000 if self._wall_ms else 0

    def _look(self, t: float) -> list[Alarm]:
        wall_s, uncounted = self._wall_s(t), [one for zone in self.zones for one in self._uncounted(zone, t)]
        hidden, is_back = self.sights.hidden(), not 0 <= t - self._looked_t < SILENT_S
        for name in [one for one in self.monitors if (is_back or one in self._hidden) and one not in hidden]:
            self.monitors[name].resume(t, wall_s)
        self.has_news, self._hidden = self.has_news or hidden != self._hidden, hidden
        if self.log:
            self.log.see(t, hidden)
        for work in uncounted:
            self.monitors[work.zone].add_uncounted(work)
            if self.log:
                self.log.add_uncounted(work)
        alarms = self.check_shift()
        for zone in self.zones:
            presence, monitor = self._presences[zone.name], self.monitors[zone.name]
            was_moving = presence.is_moving(self._looked_t)
            presence.look(t, zone.pipeline.motion_mask())
            self.has_news |= presence.is_moving(t) != was_moving
            if zone.name in hidden:
                continue
            monitor.standstill.see(t, presence.stirred_t)
            monitor.remember(t, wall_s)
            if self._is_planned:
                has_slipped = monitor.zone.odd_alarm and zone.pipeline.has_slipped(t)
                alarms += monitor.look(t, running=zone.pipeline.status.running, has_slipped=has_slipped)
        self._looked_t = t
        return alarms

    def _uncounted(self, zone: Zone, t: float) -> Iterator[Uncounted]:
        while spans := zone.pipeline.asides.uncounted:
            span = spans.popleft()
            work = Uncounted(zone.name, t, span.began_t, span.ended_t, span.template)
            self.sights.add(work)
            yield work

    def _noted(self, events: list[Event]) -> list[Event | Alarm]:
        noted: list[Event | Alarm] = []
        for event in events:
            if isinstance(event, Cycle) and event.zone in self.monitors:
                self.monitors[event.zone].add(event)
                self.sights.add(event)
            if isinstance(event, Stop) and event.reason == "ended" and event.zone in self._hidden:
                noted.append(replace(event, reason="camera_lost"))
            else:
                noted.append(event)
        return noted
