"""Raises and clears each zone's alarms, once each. It goes by the frames' time and touches no clock."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from repcam.alarms.slow import Pace, Usual
from repcam.alarms.stopped import Standstill
from repcam.config.schema import ZoneConfig
from repcam.events import UNKNOWN, Alarm, AlarmName, ClearedBy, Cycle, Uncounted
from repcam.journal.history.bookings import Booking
from repcam.journal.history.facts import BRIDGED_S

_NOTED_S = 5, 30  # the least and most between two notes of the time standing
_CHANGEOVER_S = 30.0  # the shortest
_JOBS = 32  # whose paces are kept
_IDLE_S, _IDLE_CYCLES = 900.0, 4  # a machine that has stood for both is no longer slow


class Memory(msgspec.Struct, omit_defaults=True):
    """What a zone's monitor keeps through a restart, so that no alarm is raised twice or left uncleared."""

    raised: list[AlarmName] = []
    paces: dict[str, Usual] = {}
    stood: tuple[int, int] | None = None
    """Seconds standing, and when that was so by the wall clock."""


class ZoneMonitor:
    def __init__(self, zone: ZoneConfig, memory: Memory) -> None:
        self._own, self.raised, self.standstill = zone, list(memory.raised), Standstill()
        self._job: Booking | None = None
        self.configure(zone)
        self._paces = {activity: Pace(usual) for activity, usual in memory.paces.items()}
        self._latest: Pace | None = None  # that of the cycles since the last look
        self._has_worked = False  # since the last look
        self._are_odd: list[bool] = []  # the cycles since the last look
        self._stood, self.hurried_t, self._ended_t = memory.stood, -math.inf, math.inf

    @property
    def memory(self) -> Memory:
        learned = {activity: pace.usual for activity, pace in self._paces.items() if pace.usual.blocks}
        return Memory(self.raised, learned, self._stood)

    def configure(self, zone: ZoneConfig) -> None:
        """`zone` gets the ideal of the job, if one runs."""
        self._own = zone
        self.zone: ZoneConfig = replace(zone, ideal_cycle_s=self._job.ideal_cycle_s) if self._job else zone

    def follow(self, job: Booking | None, t: float) -> list[Alarm]:
        """Another job ends the alarms, and has none until its changeover is over."""
        was, self._job = self._job, job
        if was == job:
            return []
        self.configure(self._own)
        if (was and was.name) == (job and job.name) and not self._is_changing_over:
            return []
        self.forget_latest()
        self.hurried_t = -math.inf
        return self.clear(self.raised if self._is_changing_over else ["slow"] * bool(was), t, "changed")

    @property
    def _is_changing_over(self) -> bool:
        return bool(self._job and self._job.lasts is None)

    def resume(self, t: float, wall_s: int) -> None:
        stood_s, at_s = self._stood or (0, 0)
        self.standstill.resume(t, stood_s if 0 <= wall_s - at_s <= BRIDGED_S else 0)

    def remember(self, t: float, wall_s: int, *, is_last: bool = False) -> None:
        """Each change is a commit, so the time standing is noted more seldom as it grows."""
        stood_s, noted_s = int(self.standstill.stood_s(t)), self._stood[0] if self._stood else 0
        if not (self.zone.down_after_s or is_last) or stood_s < _NOTED_S[0]:
            self._stood = None
        elif is_last or not 0 <= stood_s - noted_s < min(max(noted_s / 10, _NOTED_S[0]), _NOTED_S[1]):
            self._stood = stood_s, wall_s

    def add(self, cycle: Cycle) -> None:
        rest_s, self._ended_t = cycle.ended_t - self._ended_t, cycle.ended_t
        if not self.zone.ideal_cycle_s and rest_s > max(
            _CHANGEOVER_S, _IDLE_CYCLES * (self.standstill.cycle_s or 0)
        ):
            for pace in self._paces.values():
                pace.rest()
        self.standstill.add(cycle)
        self._has_worked = True
        self._are_odd = [*self._are_odd[-1:], cycle.odd]
        if cycle.count > 1 and cycle.activity != UNKNOWN:
            job = f"{cycle.activity} {cycle.template}" if cycle.template else cycle.activity
            self._latest = self._paces[job] = self._paces.pop(job) if job in self._paces else Pace(Usual())
            self._latest.add(cycle.ended_t - cycle.began_t)
            if len(self._paces) > _JOBS:
                del self._paces[next(iter(self._paces))]

    def add_uncounted(self, work: Uncounted) -> None:
        self.standstill.add_uncounted(work)
        self._has_worked = True

    def look(self, t: float, *, running: bool, has_slipped: bool = False) -> Iterator[Alarm]:
        """While the camera sees and work is planned. The cycle under way is odd if it `has_slipped`."""
        if self._is_changing_over:
            return
        zone, standstill, pace = self.zone, self.standstill, self._latest
        if standstill.is_overdue(t, zone, running=running):
            yield from self._raise("stopped", t, standstill.stood_s(t), zone.down_after_s)
        elif self._has_worked:
            yield from self.clear(["stopped"], t, "recovered")
        # The cycle after an odd one may be given out with it, and must not keep the lamp from lighting.
        if zone.odd_alarm and (has_slipped or any(self._are_odd)):
            yield from self._raise("odd", t, None, None)
        elif self._are_odd:
            yield from self.clear(["odd"], t, "recovered")
        if pace and pace.is_hurried(zone):
            self.hurried_t = t
        if pace and zone.slow_percent and (is_slow := pace.is_slow(zone)) is not None:
            if is_slow:
                yield from self._raise("slow", t, pace.cycle_s, pace.limits(zone)[1])
            else:
                yield from self.clear(["slow"], t, "recovered")
        if (stood_s := standstill.stood_s(t)) > _IDLE_S and stood_s > _IDLE_CYCLES * (
            standstill.cycle_s or 0
        ):
            yield from self.clear(["slow", "odd"], t, "idle")
            self.forget_latest()
        self._latest, self._has_worked, self._are_odd = None, False, []

    def forget_latest(self) -> None:
        self._are_odd = []
        for pace in self._paces.values():
            pace.forget_latest()

    def clear(self, alarms: Sequence[AlarmName], t: float, reason: ClearedBy) -> list[Alarm]:
        cleared = [
            Alarm(alarm, "cleared", self.zone.name, t, reason) for alarm in self.raised if alarm in alarms
        ]
        if cleared:
            self.raised = [alarm for alarm in self.raised if alarm not in alarms]
        return cleared

    def _raise(
        self, alarm: AlarmName, t: float, measured_s: float | None, limit_s: float | None
    ) -> Iterator[Alarm]:
        if alarm not in self.raised:
            self.raised = [*self.raised, alarm]
            yield Alarm(alarm, "raised", self.zone.name, t, None, measured_s, limit_s)


class Monitors(dict[str, ZoneMonitor]):
    """By the zone's name."""

    def recall(self, note: str) -> None:
        with suppress(msgspec.DecodeError):
            for name, memory in msgspec.json.decode(note, type=dict[str, Memory]).items():
                self[name] = ZoneMonitor(ZoneConfig(name=name), memory)

    @property
    def note(self) -> str:
        memories = {name: memory for name, one in self.items() if (memory := one.memory) != Memory()}
        return msgspec.json.encode(memories).decode() if memories else ""

    def configure(self, zones: Sequence[ZoneConfig], t: float) -> list[Alarm]:
        """A renamed zone keeps its monitor. Alarms are cleared if no zone can have them under that name."""
        old, cleared = dict(self), list[Alarm]()
        self.clear()
        for zone in sorted(zones, key=lambda zone: zone.name not in old):
            if name := zone.name if zone.name in old else _earlier_name(zone, old):
                self[zone.name] = monitor = old.pop(name)
                kept = zone.alarms if name == zone.name else ()
                cleared += monitor.clear([one for one in monitor.raised if one not in kept], t, "changed")
                monitor.configure(zone)
            else:
                self[zone.name] = ZoneMonitor(zone, Memory())
                self[zone.name].standstill.restart(t)
        return cleared + [alarm for one in old.values() for alarm in one.clear(one.raised, t, "changed")]

    def follow(self, starts: Mapping[str, Booking], t: float) -> list[Alarm]:
        jobs = {zone: start for zone, start in starts.items() if start.name}
        return [alarm for zone, monitor in self.items() for alarm in monitor.follow(jobs.get(zone), t)]

    def restart(self, t: float) -> None:
        for monitor in self.values():
            monitor.standstill.restart(t)

    def silence(self, t: float) -> list[Alarm]:
        """Outside shifts and in breaks. The pace of the work before them says nothing of the work after."""
        self.restart(t)
        for monitor in self.values():
            monitor.forget_latest()
        return [alarm for monitor in self.values() for alarm in monitor.clear(monitor.raised, t, "off_shift")]


def _earlier_name(zone: ZoneConfig, monitors: dict[str, ZoneMonitor]) -> str | None:
    if zone.renamed_from in monitors:
        return zone.renamed_from
    area = zone.rect, zone.line
    return next((name for name, one in monitors.items() if (one.zone.rect, one.zone.line) == area), None)
