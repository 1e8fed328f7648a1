"""Keeps the pins in step with the activities, from a thread that outlasts a hang of the rest."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from repcam.config.schema import PinConfig
from repcam.errors import InputError
from repcam.sinks.gpio.lines import Line, Output, find_line
from repcam.sinks.gpio.record import write_record
from repcam.sinks.gpio.rules import PinInputs, PinRule

HANG_S = 3.0
_BACKLOG_WARNING_S = 10.0

log = logging.getLogger(__name__)


class Pins:
    """The pins are off unless `show` has been called within the last HANG_S."""

    def __init__(self, record: Path) -> None:
        self.failure: Exception | None = None
        self._record = record
        self._pins: dict[Line, tuple[PinRule, Output]] = {}
        self._situation, self._shown_at = PinInputs(), -math.inf
        self._changed = threading.Condition()
        self._closed = False
        threading.Thread(target=self._drive, name="gpio", daemon=True).start()

    def configure(self, configs: Sequence[PinConfig]) -> None:
        """All or nothing. A line that stays in use is not released, so it does not glitch."""
        wanted = {find_line(config.pin): config for config in configs}
        if len(wanted) < len(configs):
            raise InputError("gpio has one line under two names; each may appear once")
        if not wanted and not self._pins:
            return
        with self._changed, ExitStack() as undo:
            outputs = {line: output for line, (_, output) in self._pins.items()}
            for line in wanted.keys() - outputs.keys():
                outputs[line] = Output(line, off_is_high=wanted[line].active_low)
                undo.callback(outputs[line].release)
            levels = {line: output.off_is_high for line, output in outputs.items()}
            levels |= {line: config.active_low for line, config in wanted.items()}
            try:
                write_record(self._record, levels.items())
            except OSError as error:  # a full disk must not keep the relay from working
                log.warning("%s: %s; `safe-pins` will not know these pins", self._record, error.strerror)
            undo.pop_all()

            rules = {line: self._rule_for(line, config) for line, config in wanted.items()}
            self._pins = {line: (rules[line], outputs[line]) for line in wanted}
            for line, output in outputs.items():
                output.set_off_level(high=levels[line])
                if line not in wanted:
                    output.release()
            self._changed.notify_all()

    def show(self, situation: PinInputs) -> None:
        with self._changed:
            now = time.monotonic()
            news = situation != self._situation or now - self._shown_at >= HANG_S
            self._situation, self._shown_at = situation, now
            if news:
                # Here and not in the thread, which could sleep through a fault that is soon over.
                self._advance(now)
                self._changed.notify_all()

    def add_cycles(self, zone: str, activity: str, cycles: int, net: int = 1) -> None:
        with self._changed:
            for rule, _ in self._pins.values():
                travels = (zone, activity) in self._situation.travelling
                if rule.add_cycles(zone, activity, cycles, travels=travels, net=net):
                    self._changed.notify_all()
                    if rule.owed * 2 * rule.pulse_s > _BACKLOG_WARNING_S:
                        log.warning("pin %s is %d pulses behind; shorten pulse_s", rule.config.pin, rule.owed)

    @property
    def pulsing(self) -> bool:
        with self._changed:
            return any(
                rule.config.mode == "pulse" and (rule.on or rule.owed) for rule, _ in self._pins.values()
            )

    def close(self, patience_s: float) -> None:
        """Levels go off at once. Pulses still owed get `patience_s`."""
        self.show(PinInputs())
        with self._changed, ExitStack() as releases:
            self._changed.wait_for(lambda: self.failure or not self.pulsing, patience_s)
            for rule, output in self._pins.values():
                releases.callback(output.release)
                if rule.owed:
                    log.warning("pin %s: stopped with %d pulses not sent", rule.config.pin, rule.owed)
                    rule.owed = 0
            self._changed.wait_for(lambda: self.failure or not self.pulsing, patience_s)  # the one under way
            had_pins, self._pins, self._closed = bool(self._pins), {}, True
            self._changed.notify_all()
        if had_pins:
            with suppress(OSError):
                self._record.unlink()

    def _rule_for(self, line: Line, config: PinConfig) -> PinRule:
        if line in self._pins and (rule := self._pins[line][0]).config.mode == config.mode:
            rule.config = config
            return rule
        return PinRule(config)

    def _drive(self) -> None:
        with self._changed:
            while not self._closed:
                due = self._advance(time.monotonic())
                self._changed.notify_all()
                self._changed.wait(None if due == math.inf else due - time.monotonic())

    def _advance(self, now: float) -> float:
        hung_at = self._shown_at + HANG_S
        situation, due = (self._situation, hung_at) if now < hung_at else (PinInputs(), math.inf)
        for rule, output in self._pins.values():
            was_on = rule.on
            due = min(due, rule.advance(situation, now))
            try:
                output.switch(rule.on)
            except OSError as error:  # an expander was unplugged; the other pins must carry on
                self.failure = error
            if rule.on != was_on:
                rule.edge_made(time.monotonic())
        return due if self._pins else math.inf
