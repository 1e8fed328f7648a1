"""Hands what the zones have found to every output."""

from collections.abc import Iterable
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from repcam.events import Status, Stop
from repcam.service import folders
from repcam.service.setup import Setup
from repcam.service.totals import Totals
from repcam.service.zones import Cycles, News
from repcam.sinks.gpio.pins import Pins
from repcam.sinks.messages import Health, State, ZoneState, event_line
from repcam.system.log import LineWriter

if TYPE_CHECKING:
    from repcam.sinks.mqtt.publisher import Mqtt

OWED_PULSES_S = 5.0


class Reporter:
    def __init__(self, config_path: Path | None, *, live: bool) -> None:
        # Replaying a file must not add to the machines' totals.
        stored = folders.state_folder(config_path) / "totals.json" if live and config_path else None
        self.totals = Totals(stored)
        self.pins = Pins(folders.pin_record(config_path))
        self.lines = LineWriter(1, patient=not live)
        self._mqtt: Mqtt | None = None
        self._activities: tuple[str, ...] = ()

    def configure(self, setup: Setup) -> None:
        """Changes nothing if a pin cannot be had."""
        self.pins.configure(setup.config.gpio)
        self._activities = setup.activities
        zones = [zone.name for zone in setup.config.zones]
        if setup.config.mqtt and self._mqtt:
            self._mqtt.configure(setup.config.mqtt, zones, setup.activities)
        elif setup.config.mqtt:
            from repcam.sinks.mqtt import publisher as mqtt

            self._mqtt = mqtt.Mqtt(setup.config.mqtt, zones, setup.activities)
        elif self._mqtt:
            self._mqtt.close(wait=False)
            self._mqtt = None

    def tell(self, news: Iterable[News]) -> None:
        for item in news:
            if isinstance(item, Cycles):
                self.totals.add(*item)
                self.pins.add_cycles(*item)
                continue
            if isinstance(item, Stop):
                self.totals.end_bout(item.zone, item.count)
            line = event_line(item, self.totals.next_seq(), datetime.now(UTC))
            self.lines.write(line)
            if self._mqtt:
                self._mqtt.send_event(line)

    def tell_state(self, statuses: dict[str, Status], health: Health) -> None:
        if self._mqtt:
            zones = {name: self._zone_state(name, status) for name, status in statuses.items()}
            self._mqtt.send_state(msgspec.json.encode(State(zones, health)))

    def close(self) -> None:
        with ExitStack() as later:
            later.callback(self.lines.close)
            if self._mqtt:
                later.callback(self._mqtt.close)
            later.callback(self.pins.close, OWED_PULSES_S)
            self.totals.close()

    def _zone_state(self, name: str, status: Status) -> ZoneState:
        totals = self.totals.of(name)
        return ZoneState(
            activity=status.activity,
            running=status.running,
            cadence_hz=round(float(status.cadence_hz), 2) if status.running and status.cadence_hz else None,
            count=status.count if status.running else 0,
            last_count=self.totals.last_count(name),
            total=sum(totals.values()),
            totals=dict.fromkeys(self._activities, 0) | totals,
        )
