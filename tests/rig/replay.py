"""Frames through the daemon's watch, to the report that it would make of them."""

from typing import NamedTuple

from repcam.events import Alarm, Cycle
from repcam.journal.history.recorder import Recorder
from repcam.reports.build import report_recording
from repcam.reports.query import Query
from repcam.reports.report import Recording
from repcam.service.health import CameraHealth
from repcam.service.watch import Watch
from tests.rig.plant import config_of


class Replay(NamedTuple):
    events: list
    lines: dict
    """The report's, by zone."""
    states: list
    """The camera's, at each change."""
    doubts: set

    @property
    def line(self):
        (line,) = self.lines.values()
        return line

    @property
    def alarms(self):
        return [event.alarm for event in self.events if isinstance(event, Alarm) and event.state == "raised"]

    @property
    def cycles(self):
        return [event for event in self.events if isinstance(event, Cycle)]


def replay(frames, *zones, model=None):
    config, now = config_of(zones=list(zones)), [0]
    recorder = Recorder(lambda: now[0])
    watch, found = Watch(CameraHealth(0), log=recorder), Replay([], {}, [], set())
    recorder.adopt_zones(config.zones)
    watch.configure(config, {zone.name: model for zone in config.zones if model})

    def note(events):
        found.events.extend(events)
        for event in events:
            if isinstance(event, Cycle | Alarm):
                recorder.add(event)

    for frame in frames:
        now[0] = round(1000 * frame.t)
        note(watch.see(frame))
        found.doubts.update(watch.doubts())
        if [watch.health.state] != found.states[-1:]:
            found.states.append(watch.health.state)
    note(watch.finish("shutdown"))
    recorder.note_time(to_the_end=True)
    report = report_recording(recorder.take(), Recording("scene", 0, False), config, Query())
    found.lines.update({line.zone: line for line in report.lines()})
    return found
