"""A Raspberry Pi's pins before repcam runs: the config.txt lines that hold them off, and a check of those."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from repcam.admin import boot_lines as boot_file
from repcam.admin import client
from repcam.admin.boot_config import read_settings
from repcam.admin.requests import BootLevels, OffLevel
from repcam.config.schema import PinConfig
from repcam.errors import RepcamError
from repcam.sinks.gpio.lines import bcm_number


def off_levels(pins: Sequence[PinConfig]) -> tuple[OffLevel, ...]:
    return tuple(OffLevel(bcm, pin.active_low) for pin in pins if (bcm := bcm_number(pin)) is not None)


def boot_lines(pins: Sequence[PinConfig]) -> list[str]:
    return [boot_file.boot_line(level) for level in off_levels(pins)]


def hold_off_at_boot(pins: Sequence[PinConfig]) -> None:
    """Has the helper write their lines, unless they are there, or the user's own lines do the same."""
    if not (client.has_helper() and (path := boot_file.BOOT_CONFIG).exists()):
        return
    own = [pin for pin in pins if bcm_number(pin) is not None]
    if not all(boots_off(pin, path) for pin in own):
        client.ask(BootLevels(off_levels(own)))
    elif boot_file.is_stale(off_levels(own)):
        with suppress(RepcamError):  # they are all off as it is
            client.ask(BootLevels(off_levels(own)))


def boots_off(pin: PinConfig, boot_config: Path) -> bool:
    """A line in a section such as [pi4] may or may not apply, so the pin must be off both ways."""
    bcm = bcm_number(pin)
    assert bcm is not None
    states = [{"use": "ip", "drive": "dl", "pull": boot_file.pull_at_power_on(bcm)}]
    for setting in read_settings(boot_config):
        if setting.sets_pin(bcm):
            change, certain = setting.pin_state, setting.certain
            states = [state for state in states if not certain and state | change not in states] + [
                state | change for state in states
            ]
    drive, pull = ("dh", "pu") if pin.active_low else ("dl", "pd")
    if bcm in (2, 3) and not pin.active_low:
        pull = "none will do"  # the board has resistors to 3.3 V on these two
    return all(
        (state["use"], state["drive"]) == ("op", drive) or (state["use"], state["pull"]) == ("ip", pull)
        for state in states
    )
