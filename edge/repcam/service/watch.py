"""Frames in; events and alarms out, for all zones. The daemon and a replay of a recording both run this."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

from repcam.alarms.monitor import Monitors
from repcam.config.schema import Config
from repcam.events import Alarm, AlarmName, Cycle, Event, Reason, Status
from repcam.journal.history.recorder import SILENT_S
from repcam.journal.shifts import Calendar
from repcam.recognition.model import Model
from repcam.service.health import CameraHealth
from repcam.service.presence import Presence
from repcam.service.zones import Zones
from repcam.sources.frame import Frame

_LOOK_S = 0.095  # at motion and alarms; a little under a tenth, so that every third of 30 frames is due


class ZoneView(NamedTuple):
    status: Status
    moving: bool
    cycle_s: float | None
    stopped_s: float
    alarms: tuple[AlarmName, ...]


class Watch:
    def __init__(
        self,
        health: CameraHealth,
        wall_ms: Callable[[float], int] | None = None,
        on_sight: Callable[[float | None], None] = lambda t: None,
    ) -> None:
        """`wall_ms` tells the time of day at a frame's time; without it there are no shifts. `on_sight` is
        given the time of each look, and None when the camera goes blind."""
        self.health, self.zones, self.monitors = health, Zones(), Monitors()
        self.t = 0.0
        self.shift: str | None = None
        self.has_news = False
        """Whether the last frame changed the camera's health, or whether a zone moves."""
        self._wall_ms, self._on_sight = wall_ms, on_sight
        self._calendar, self._is_planned, self._minute = Calendar(), True, -1
        self._presences: dict[str, Presence] = {}
        self._looked_t = -math.inf  # while blind

    def configure(self, config: Config, models: Mapping[str, Model]) -> list[Event | Alarm]:
        self._calendar, self._minute = Calendar(config.shifts), -1
        events = self._noted(self.zones.configure(config, models))
        if events:  # a new pipeline misses the cycle under way, which must not pass for a stoppage
            self._on_sight(None)
        self._presences = {zone.name: self._presences.get(zone.name) or Presence() for zone in config.zones}
        return events + self.monitors.configure(config.zones, self.t)

    def see(self, frame: Frame) -> list[Event | Alarm]:
        self.t = frame.t
        self.has_news = self.health.see(frame)
        if self.health.state != "ok":
            return self.finish("camera_lost") if self.has_news else []
        events = self._noted(self.zones.feed(frame))
        return events if 0 <= frame.t - self._looked_t < _LOOK_S else [*events, *self._look(frame.t)]

    def finish(self, reason: Reason) -> list[Event | Alarm]:
        """Ends each bout, as the camera no longer sees. An alarm stays until the machine is seen to work."""
        self._looked_t = -math.inf
        if reason != "shutdown":
            self._on_sight(None)
        return self._noted(self.zones.finish(reason))

    def forget(self, file_name: str) -> list[Event | Alarm]:
        """The templates of the zone that has this file."""
        return self._noted(self.zones.forget(file_name))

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
        stopped_s = monitor.standstill.stood_s(self.t) if sees and not status.running else 0.0
        return ZoneView(status, moving, monitor.standstill.cycle_s, stopped_s, tuple(monitor.raised))

    def _look(self, t: float) -> list[Alarm]:
        wall_s = self._wall_ms(t) // 1000 if self._wall_ms else 0
        for monitor in self.monitors.values() if not 0 <= t - self._looked_t < SILENT_S else ():
            monitor.resume(t, wall_s)
        self._on_sight(t)
        alarms = self.check_shift()
        for zone in self.zones:
            presence, monitor = self._presences[zone.name], self.monitors[zone.name]
            was_moving = presence.is_moving(self._looked_t)
            presence.look(t, zone.pipeline.motion_mask())
            self.has_news |= presence.is_moving(t) != was_moving
            monitor.standstill.see(t, presence.stirred_t)
            monitor.remember(t, wall_s)
            if self._is_planned:
                alarms += monitor.look(t, running=zone.pipeline.status.running)
        self._looked_t = t
        return alarms

    def _noted(self, events: list[Event]) -> list[Event | Alarm]:
        for event in events:
            if isinstance(event, Cycle) and event.zone in self.monitors:
                self.monitors[event.zone].add(event)
        return list(events)
