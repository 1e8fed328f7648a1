"""Finds and drives the kernel's GPIO lines."""

import errno
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from repcam.config.schema import PinConfig
from repcam.errors import InputError, RepcamError

if TYPE_CHECKING:
    from gpiod import LineSettings

CONSUMER = "repcam"
DEVICES = Path("/dev")
# The chip's number differs between models and kernels; its label does not.
_PI_5_HEADER_CHIP = "pinctrl-rp1"
_PI_HEADER_CHIPS = (_PI_5_HEADER_CHIP, "pinctrl-bcm2711", "pinctrl-bcm2835")


class PinError(RepcamError):
    """A pin cannot be used."""


class Line(NamedTuple):
    chip: str
    offset: int


def find_line(pin: int | str) -> Line:
    """`pin` is a BCM number, a line's name, or CHIP:OFFSET, such as gpiochip0:3, for a line with no name."""
    chips = sorted({path.resolve() for path in DEVICES.glob("gpiochip*")})
    if not chips:
        raise PinError(f"pin {pin}: this machine has no GPIO chip; run this on the device, or remove `gpio`")
    import gpiod

    found = []
    for path in chips:
        try:
            with gpiod.Chip(str(path)) as chip:
                info = chip.get_info()
                if isinstance(pin, int):
                    offsets = [pin] if info.label in _PI_HEADER_CHIPS else []
                else:
                    offsets = [
                        offset
                        for offset in range(info.num_lines)
                        if pin in (chip.get_line_info(offset).name, f"{info.name}:{offset}")
                    ]
        except OSError as error:
            raise PinError(
                f"pin {pin}: {path}: {error.strerror}; add this user to the group `gpio`"
            ) from None
        found += [Line(str(path), offset) for offset in offsets]
    if len(found) == 1:
        return found[0]
    cause = f"{len(found)} lines have that name" if found else "no line has that name"
    if isinstance(pin, int):
        cause = "BCM numbers need a Raspberry Pi"
    raise InputError(f"pin {pin}: {cause}; give a name that `gpioinfo` lists, or one like gpiochip0:3")


def bcm_number(pin: PinConfig) -> int | None:
    """None unless it is a Pi's own pin. For a name like gpiochip0:17, only the chips can tell."""
    if pin.bcm is not None:
        return pin.bcm
    line = find_line(pin.pin)
    return line.offset if _label(line) in _PI_HEADER_CHIPS else None


def is_pi_5() -> bool:
    try:
        return _label(find_line(0)) == _PI_5_HEADER_CHIP
    except RepcamError:  # no header within reach
        return False


def _label(line: Line) -> str:
    import gpiod

    with gpiod.Chip(line.chip) as chip:
        return chip.get_info().label


def holder(line: Line) -> str | None:
    """The program or driver that has the line."""
    import gpiod

    with gpiod.Chip(line.chip) as chip:
        info = chip.get_line_info(line.offset)
    return (info.consumer or "the kernel") if info.used else None


class Output:
    """A claimed line. It is at `off_is_high` from the moment of the claim, and again before release."""

    def __init__(self, line: Line, *, off_is_high: bool) -> None:
        import gpiod
        from gpiod.line import Value

        self.line, self.off_is_high = line, off_is_high
        self._values = {False: Value.INACTIVE, True: Value.ACTIVE}
        self._high = off_is_high
        try:
            with gpiod.Chip(line.chip) as chip:
                self._request = chip.request_lines({line.offset: self._settings()}, consumer=CONSUMER)
        except OSError as error:
            cause = f"held by {holder(line)}" if error.errno == errno.EBUSY else error.strerror
            raise PinError(
                f"{line.chip} line {line.offset}: {cause}; free it or choose another pin"
            ) from None

    def set_off_level(self, *, high: bool) -> None:
        """The line keeps its level until the next `switch`."""
        if high != self.off_is_high:
            self.off_is_high = high
            self._request.reconfigure_lines({self.line.offset: self._settings()})

    def switch(self, on: bool) -> None:
        if (high := on != self.off_is_high) != self._high:
            self._request.set_value(self.line.offset, self._values[high])
            self._high = high

    def release(self) -> None:
        try:
            self.switch(False)
        finally:
            self._request.release()

    def _settings(self) -> "LineSettings":
        from gpiod import LineSettings
        from gpiod.line import Bias, Direction

        return LineSettings(
            direction=Direction.OUTPUT,
            output_value=self._values[self._high],
            # Some kernels turn a released line into an input, which then follows its pull.
            bias=Bias.PULL_UP if self.off_is_high else Bias.PULL_DOWN,
        )
