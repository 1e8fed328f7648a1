"""Hands events to the journal and the sinks, and shows the sinks the state."""

import logging
import socket
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from typing import TYPE_CHECKING

from msgspec import json
from msgspec.structs import replace

from repcam.config.schema import Config
from repcam.events import Alarm, Event
from repcam.journal.database import RESTORED
from repcam.journal.journal import Journal
from repcam.journal.store import Store, has_journal
from repcam.service import folders
from repcam.service.host import Host, Viewer, ViewerLoader
from repcam.service.setup import Setup
from repcam.service.states import ZoneStates
from repcam.service.watch import Watch
from repcam.sinks.gpio.sink import GpioSink
from repcam.sinks.registers import allot
from repcam.sinks.sink import Sink
from repcam.sinks.state import State
from repcam.sinks.stdout import StdoutSink
from repcam.system.device import identify

if TYPE_CHECKING:
    from repcam.shop.shop import Shop

_REGISTERS = "modbus"  # the journal's note

log = logging.getLogger(__name__)


class Outputs:
    def __init__(self, daemon: Host, load_page: ViewerLoader | None, *, live: bool) -> None:
        self.page: Viewer | None = None
        self.shop: Shop | None = None
        self._load_page = load_page
        self._daemon, config_path = daemon, daemon.arguments.config
        folder = folders.state_folder(config_path)
        self._config_path, self._device = config_path, identify(folder, live=live)
        # Replaying a file must not add to the machines' totals.
        store = Store(folder, folders.unsaved_marks(config_path)) if live and config_path else None
        self._folder = folder if store else None
        self.journal = Journal(store, self._device.name)
        self._printed, self._zones = daemon.arguments.printed, ZoneStates(self.journal)
        self._host, self._release = socket.gethostname(), version("repcam")
        self._sinks: dict[str, Sink] = {}
        self._state: State | None = None

    def import_sinks(self, config: Config) -> None:
        """That is slow, and `configure` runs while the frames wait."""
        self._wanted(config)

    def configure(self, setup: Setup) -> None:
        """Changes nothing if a pin cannot be had."""
        wanted = self._wanted(setup.config)
        for name, make in wanted.items():
            sink = self._sinks[name] = self._sinks.get(name) or make()
            sink.configure(setup.config, setup.activities)
        for name in self._sinks.keys() - wanted:
            threading.Thread(target=self._sinks.pop(name).close, name="closing", daemon=True).start()
        self.page = self.page if "page" in wanted else None
        self.shop = self.shop if "shop" in wanted else None
        self.journal.keep_sinks(wanted)
        self._zones.configure(setup)

    def adopt(self, setup: Setup) -> None:
        """From here on, the zones go by the names in this setup."""
        renames, before = self.journal.adopt(setup.config), self.journal.note(_REGISTERS)
        allotted = self._zones.registers = (
            allot(before, renames, setup.activities) if setup.config.modbus else {}
        )
        self.journal.set_note(_REGISTERS, json.encode(allotted).decode() if allotted else "")
        for zone in setup.activities if allotted else ():
            log.info("modbus: zone %r begins at register %d", zone, allotted[zone].address)
        if self.shop:
            self.shop.start()

    def send(self, events: Sequence[Event | Alarm], notes: Mapping[str, str] | None = None) -> None:
        for event in events:
            for sink in self._sinks.values():
                sink.send(event)
        self.journal.record(events, notes)

    def show(self, watch: Watch, faults: Sequence[str], watching: bool) -> None:
        camera, (journal, _) = watch.health.report(), self.journal.health()
        health = replace(camera, ok=camera.ok and not faults, journal=journal, faults=tuple(faults))
        zones = self._zones.of(watch.views(), watch.t, sees=watching and camera.ok)
        for name, figures in self.shop.states.items() if self.shop else ():
            if name in zones:
                zones[name].shop = figures
        names = self._host, self._release, self._zones.bundle, watch.shift
        self._show(State(zones, health, self._device.name, self.journal.seq, watching, *names))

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
            "stdout": lambda: StdoutSink(self.journal, live=self._device.live, topics=self._printed),
        }
        if config.mqtt:
            from repcam.sinks.mqtt.sink import MqttSink

            in_use = has_journal(folders.service_state_folder(self._config_path))
            wanted["mqtt"] = lambda: MqttSink(self.journal, self._device, config_in_use=in_use)
        if config.prometheus:
            from repcam.sinks.prometheus import PrometheusSink

            wanted["prometheus"] = lambda: PrometheusSink(
                self.journal.saved_totals, self.journal.note(RESTORED)
            )
        if config.modbus:
            from repcam.sinks.modbus import ModbusSink

            wanted["modbus"] = ModbusSink
        if (folder := self._folder) and (
            config.shop or any(one.name for one in self.journal.starts().values())
        ):
            from repcam.shop.shop import Shop

            wanted["shop"] = lambda: self._keep_shop(Shop(self.journal, folder))
        if folder and config.notify:
            from repcam.messages.sink import MessageSink

            wanted["messages"] = lambda: MessageSink(self.journal, folder)
        if config.web and self._load_page and self._device.live:  # a replay leaves the port to the service
            make_page = self._load_page()
            wanted["page"] = lambda: self._keep_page(make_page(self._daemon))
        return wanted

    def _keep_page(self, page: Viewer) -> Sink:
        self.page = page
        return page

    def _keep_shop(self, shop: "Shop") -> Sink:
        self.shop = shop
        return shop

    def _show(self, state: State) -> None:
        self._state = state
        for sink in self._sinks.values():
            sink.show(state)
