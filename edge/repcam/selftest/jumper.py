"""Switches one free pin, and reads it back on another through a wire."""

import time
from collections.abc import Sequence

import gpiod
from gpiod.line import Bias, Direction, Value

from repcam.config.schema import PinConfig
from repcam.errors import InputError, RepcamError
from repcam.service.checkup import check_pins
from repcam.sinks.gpio.lines import CONSUMER, Line, Output, find_line

_EDGES, _SETTLE_S = 20, 0.005


def find_free(pins: Sequence[int], in_use: Sequence[PinConfig]) -> list[Line]:
    """Raises unless each is free, since a pin of the config may have a relay on it."""
    taken = {find_line(pin.pin) for pin in in_use}
    for finding in check_pins([PinConfig(pin) for pin in pins], at_boot=False):
        if finding.exit_status:
            raise InputError(f"--jumper: {finding.part}: {finding.text}")
    if taken & set(lines := [find_line(pin) for pin in pins]):
        raise InputError("--jumper: the config uses one of those pins; choose two that nothing is wired to")
    return lines


def check_jumper(out: Line, back: Line) -> str:
    settings = gpiod.LineSettings(direction=Direction.INPUT, bias=Bias.PULL_DOWN)
    with gpiod.Chip(back.chip) as chip:
        reader = chip.request_lines({back.offset: settings}, consumer=CONSUMER)
    output, wrong = Output(out, off_is_high=False), 0
    try:
        for level in [True, False] * (_EDGES // 2):
            output.switch(level)
            time.sleep(_SETTLE_S)
            wrong += (reader.get_value(back.offset) == Value.ACTIVE) != level
    finally:
        output.release()
        reader.release()
    if wrong:
        raise RepcamError(
            f"{wrong} of {_EDGES} levels did not arrive; check the wire, and that the numbers are BCM"
        )
    return f"all {_EDGES} levels arrived"
