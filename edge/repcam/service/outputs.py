"""Hands events to the journal and the sinks, and shows the sinks the state."""

import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from repcam.config.schema import Activities, Config
from repcam.events import Event, Status
from repcam.journal.journal import Journal
from repcam.journal.store import Store, has_journal
from repcam.service import folders
from repcam.service.setup import Setup
from repcam.sinks.gpio.sink import GpioSink
from repcam.sinks.sink import Sink
from repcam.sinks.state import Health, State, ZoneState
from repcam.sinks.stdout import StdoutSink
from repcam.system.device import identify


class Outputs:
    def __init__(self, config_path: Path | None, *, live: bool, print_cycles: bool) -> None:
        folder = folders.state_folder(config_path)
        self._config_path, self._device = config_path, identify(folder, live=live)
        # Replaying a file must not add to the machines' totals.
        store = Store(folder, folders.unsaved_marks(config_path)) if live and config_path else None
        self.journal = Journal(store, self._device.name)
        self._print_cycles = print_cycles
        self._sinks: dict[str, Sink] = {}
        self._activities: Activities = {}
        self._state: State | None = None

    def configure(self, setup: Setup) -> None:
        """Changes nothing if a pin cannot be had."""
        wanted = self._wanted(setup.config)
        for name, make in wanted.items():
            sink = self._sinks[name] = self._sinks.get(name) or make()
            sink.configure(setup.config, setup.activities)
        for name in self._sinks.keys() - wanted:
            threading.Thread(target=self._sinks.pop(name).close, name="closing", daemon=True).start()
        self.journal.keep_sinks(wanted)
        self._activities = setup.activities

    def send(self, events: Sequence[Event]) -> None:
        for event in events:
            for sink in self._sinks.values():
                sink.send(event)
        self.journal.record(events)

    def show(
        self, statuses: dict[str, Status], camera: Health, faults: Sequence[str], watching: bool
    ) -> None:
        journal, _ = self.journal.health()
        health = replace(camera, ok=camera.ok and not faults, journal=journal, faults=tuple(faults))
        zones = {name: self._zone_state(name, status) for name, status in statuses.items()}
        self._show(State(zones, health, self._device.name, self.journal.seq, watching))

    def check(self) -> tuple[bool, list[str]]:
        """Whether anything is still being delivered, and the faults. Raises if a sink cannot go on."""
        is_settled = self.journal.settled
        statuses = [sink.status() for sink in list(self._sinks.values())]
        faults = [self.journal.health()[1], *(status.fault for status in statuses)]
        return not is_settled or any(status.busy for status in statuses), list(filter(None, faults))

    def close(self) -> None:
        with ExitStack() as later:
            later.callback(self.journal.close)
            for sink in reversed(self._sinks.values()):
                later.callback(sink.close)
            self.journal.flush()
            if self._state and not self._state.watching:  # otherwise recognition hangs, and the pins are off
                self._show(replace(self._state, seq=self.journal.seq))

    def _wanted(self, config: Config) -> dict[str, Callable[[], Sink]]:
        """The pins come first: they alone can refuse a config, and they are the first to be closed."""
        wanted: dict[str, Callable[[], Sink]] = {
            "gpio": lambda: GpioSink(folders.pin_record(self._config_path)),
            "stdout": lambda: StdoutSink(self.journal, live=self._device.live, cycles=self._print_cycles),
        }
        if config.mqtt:
            from repcam.sinks.mqtt.sink import MqttSink

            in_use = has_journal(folders.service_state_folder(self._config_path))
            wanted["mqtt"] = lambda: MqttSink(self.journal, self._device, config_in_use=in_use)
        return wanted

    def _show(self, state: State) -> None:
        self._state = state
        for sink in self._sinks.values():
            sink.show(state)

    def _zone_state(self, name: str, status: Status) -> ZoneState:
        totals, last_count = self.journal.counts(name)
        return ZoneState(
            activity=status.activity,
            running=status.running,
            cadence_hz=round(float(status.cadence_hz), 2) if status.running and status.cadence_hz else None,
            count=status.count if status.running else 0,
            last_count=last_count,
            total=sum(totals.values()),
            totals=dict.fromkeys(self._activities.get(name, ()), 0) | totals,
        )
