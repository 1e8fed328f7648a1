"""When a pin is on. Pure logic: the time is passed in, and no hardware is touched."""

import math
from collections.abc import Collection
from typing import NamedTuple

from repcam.config.schema import PinConfig

DEFAULT_PULSE_S = 0.05


class PinInputs(NamedTuple):
    running: Collection[tuple[str, str]] = ()
    """The zone and activity of each bout."""
    healthy: bool = False
    """While False, all but pulse pins are off, whatever their delays."""
    moving: Collection[str] = ()
    """Zones."""
    alarms: Collection[tuple[str, str]] = ()
    """The zone and name of each."""
    travelling: Collection[tuple[str, str]] = ()
    """Each zone and activity, running or not, that any passer-by can start."""


class PinRule:
    """One pin's state. `config` may be replaced, which keeps the level, running delays and owed pulses."""

    def __init__(self, config: PinConfig) -> None:
        self.config = config
        self.on = False
        self.owed = self._taken_back = 0
        self._wanted = False
        self._since = -math.inf  # the last change of `_wanted`, or a pulse's last edge

    @property
    def pulse_s(self) -> float:
        return self.config.pulse_s or DEFAULT_PULSE_S

    def add_cycles(
        self, zone: str, activity: str, cycles: int, *, travels: bool = False, net: int = 1
    ) -> bool:
        """Whether this pin counts them. No pulse can be taken back, so a `net` of -1 cancels a later one."""
        counted = self.config.mode == "pulse" and self.config.follows(zone, activity, travels=travels)
        if counted:
            # A pin that names its ways counts what goes those ways.
            due = cycles * (1 if net < 0 and self.config.activities else net) - self._taken_back
            self.owed, self._taken_back = self.owed + max(due, 0), max(-due, 0)
        return counted

    def advance(self, situation: PinInputs, now: float) -> float:
        """Updates `on`, and returns the time at which it would next change by itself."""
        if self.config.mode == "pulse":
            return self._pulse(now)
        if self.config.mode == "health" or not situation.healthy:
            self.on, self._wanted = situation.healthy, False
            return math.inf
        wanted = self._is_wanted(situation)
        if wanted != self._wanted:
            self._wanted, self._since = wanted, now
        due = self._since + (self.config.on_delay_s if wanted else self.config.off_delay_s)
        if now >= due:
            self.on = wanted
        return math.inf if self.on == wanted else due

    def edge_made(self, now: float) -> None:
        """Times a pulse or gap from when the line really changed, which may be later than it was due."""
        if self.config.mode == "pulse":
            self._since = now

    def _is_wanted(self, situation: PinInputs) -> bool:
        pin = self.config
        if pin.mode == "motion":
            return any(map(pin.watches, situation.moving))
        if pin.mode == "alarm":
            return any(
                pin.watches(zone) and name in (pin.alarms or [name]) for zone, name in situation.alarms
            )
        return any(pin.follows(*bout, travels=bout in situation.travelling) for bout in situation.running)

    def _pulse(self, now: float) -> float:
        if now >= self._since + self.pulse_s and (self.on or self.owed):
            self.on, self._since = not self.on, now
            self.owed -= self.on
        return self._since + self.pulse_s if self.on or self.owed else math.inf
