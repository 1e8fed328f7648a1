"""The pins as a sink. They never wait for the journal."""

from pathlib import Path

from repcam.config.schema import Activities, Config
from repcam.errors import RepcamError
from repcam.events import Alarm, Cycle, Event
from repcam.sinks.gpio.pins import Pins
from repcam.sinks.gpio.rules import PinInputs
from repcam.sinks.sink import Sink, SinkStatus
from repcam.sinks.state import State

OWED_PULSES_S = 5.0


class GpioSink(Sink):
    def __init__(self, record: Path) -> None:
        self._pins = Pins(record)

    def configure(self, config: Config, activities: Activities) -> None:
        self._pins.configure(config.gpio)

    def send(self, event: Event | Alarm) -> None:
        if isinstance(event, Cycle):
            self._pins.add_cycles(event.zone, event.activity, 1, event.net)

    def show(self, state: State) -> None:
        zones = state.zones.items()
        inputs = PinInputs(
            running=[(name, zone.activity) for name, zone in zones if zone.running],
            healthy=state.watching and state.health.camera == "ok",
            moving=[name for name, zone in zones if zone.moving],
            alarms=[(name, alarm) for name, zone in zones for alarm in zone.alarms],
            travelling=[(name, activity) for name, zone in zones for activity in zone.travelling],
        )
        self._pins.show(inputs)

    def status(self) -> SinkStatus:
        if failure := self._pins.failure:
            raise RepcamError(f"a pin cannot be switched ({failure}); check the GPIO hardware")
        return SinkStatus(busy=self._pins.pulsing)

    def close(self) -> None:
        self._pins.close(OWED_PULSES_S)
