"""Puts a zone's state together from the watch, the journal and the setup."""

import logging
import math
from pathlib import Path

from repcam.events import UNKNOWN
from repcam.journal.journal import Journal
from repcam.service.setup import Setup
from repcam.service.watch import ZoneView
from repcam.sinks.state import Registers, ZoneState

_MOTION = None  # beside the names of activities

log = logging.getLogger(__name__)


class ZoneStates:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._held_until: dict[str, dict[str | None, float]] = {}
        self._most: dict[str, tuple[int, float]] = {}  # today's cycles, and its most parts
        self.registers: dict[str, Registers] = {}

    def configure(self, setup: Setup) -> None:
        config, models = setup.config, setup.models
        self._activities = setup.activities
        self._off_delay_s = config.mqtt.off_delay_s if config.mqtt else 0.0
        self._travelling = {
            zone: {one.name for one in model.activities if one.travels} for zone, model in models.items()
        }
        for pin in (pin for pin in config.gpio if pin.mode in ("level", "pulse") and not pin.activities):
            zones = filter(pin.watches, self._travelling)
            if passed := {
                one for zone in zones for one in self._travelling[zone] if one in self._activities[zone]
            }:
                log.warning(
                    "pin %s does not follow %s, which any passer-by can start; if it should, name that "
                    "in its `activities`",
                    *(pin.pin, ", ".join(sorted(passed))),
                )
        self._bundles = {
            zone.name: f"{Path(path).name} {models[zone.name].digest[:8]}"
            for zone in config.zones
            if zone.name in models and (path := config.bundle_of(zone))
        }
        self.bundle = ", ".join(dict.fromkeys(self._bundles.values())) or None

    def of(self, views: dict[str, ZoneView], t: float, *, sees: bool) -> dict[str, ZoneState]:
        """As with the pins, a blind camera cuts the off delay short."""
        self._held_until = {name: self._held_until.get(name, {}) for name in views if sees}
        return {name: self._state(name, view, self._held(name, view, t)) for name, view in views.items()}

    def _held(self, zone: str, view: ZoneView, t: float) -> list[str | None]:
        if (until := self._held_until.get(zone)) is None:
            return []
        for key in until:
            until[key] = min(until[key], t + self._off_delay_s)
        if view.status.running and view.status.activity != UNKNOWN:
            until[view.status.activity] = math.inf
        if view.moving:
            until[_MOTION] = math.inf
        return [key for key, end in until.items() if t < end]

    def _state(self, name: str, view: ZoneView, held: list[str | None]) -> ZoneState:
        status, activities = view.status, self._activities.get(name, ())
        totals, last_count = self._journal.counts(name)
        today_cycles, today_parts = self._journal.made(name, "today") or (0, 0)
        cycles, most = self._most.get(name, (0, 0))
        self._most[name] = today_cycles, max(today_parts, most if today_cycles >= cycles else 0)
        shift, last_shift = self._journal.made(name, "shift"), self._journal.made(name, "last_shift")
        return ZoneState(
            activity=status.activity,
            running=status.running,
            cadence_hz=round(float(status.cadence_hz), 2) if status.running and status.cadence_hz else None,
            count=status.count if status.running else 0,
            last_count=last_count,
            total=sum(totals.values()),
            totals=dict.fromkeys(activities, 0) | totals,
            today_cycles=today_cycles,
            today_parts=_tidy(today_parts),
            shift_parts=_tidy(shift[1]) if shift else None,
            last_shift_parts=_tidy(last_shift[1]) if last_shift else None,
            cycle_s=view.cycle_s and round(float(view.cycle_s), 3),
            stopped_s=int(view.stopped_s),
            alarms=view.alarms,
            moving=view.moving,
            travelling=tuple(one for one in activities if one in self._travelling.get(name, ())),
            active=tuple(activity for activity in activities if activity in held),
            motion=_MOTION in held,
            bundle=self._bundles.get(name),
            hidden=view.hidden,
            most_parts=_tidy(self._most[name][1]),
            modbus=self.registers.get(name),
        )


def _tidy(parts: float) -> float:
    return round(parts, 3) if parts % 1 else int(parts)
