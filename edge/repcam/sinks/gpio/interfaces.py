"""The pins that config.txt gives to a UART, I2C, SPI or another interface, whatever `gpio=` says.

The kernel lists most of them as free. An interface is a switch or an overlay, with default pins that its
parameters can move. Of an overlay that is not in the table, only the pins in its parameters are known.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from repcam.admin.boot_config import Setting, read_settings

_UART, _I2C, _SPI, _I2S = (14, 15), (2, 3), (7, 8, 9, 10, 11), (18, 19, 20, 21)
_SWITCHES = {
    "enable_uart": _UART,
    "uart0": _UART,
    "i2c_arm": _I2C,
    "i2c_vc": (0, 1),
    "spi": _SPI,
    "i2s": _I2S,
}
_ALIASES = {"i2c": "i2c_arm", "i2c1": "i2c_arm", "i2c0": "i2c_vc", "uart0_console": "uart0"}
_OFF = ("off", "0", "false", "no", "n", "disabled")
_PIN_PARAMETER = re.compile(r"(?!.*(?:pull|func|delay|invert|base|active))(?:.*(?:pin|gpio).*|interrupt)")

Pins = Mapping[str, tuple[int, ...]]
"""An overlay's default pins, under the parameter that moves them, or under "" if none does."""


def _overlays() -> Iterator[tuple[str, Pins]]:
    """Each with a regular expression for its name."""
    first_pins = {"uart0": 14, "uart1": 14, "uart2": 0, "uart3": 4, "uart4": 8, "uart5": 12}
    first_pins |= {"uart0-pi5": 14, "uart1-pi5": 0, "uart2-pi5": 4, "uart3-pi5": 8, "uart4-pi5": 12}
    for name, first in first_pins.items():
        yield name, {f"txd{name[4]}_pin": (first,), f"rxd{name[4]}_pin": (first + 1,)}
    first_pins = {"i2c0": 0, "i2c1": 2, "i2c3": 4, "i2c4": 8, "i2c5": 12, "i2c6": 22}
    first_pins |= {"i2c0-pi5": 0, "i2c1-pi5": 2, "i2c2-pi5": 4, "i2c3-pi5": 6}
    for name, first in first_pins.items():
        yield name, {"pins": (first, first + 1)}
    for name, first, selects in (
        ("spi0-{}cs", 9, (8, 7)),
        ("spi1-{}cs", 19, (18, 17, 16)),
        ("spi3-{}cs", 1, (0, 24)),
        ("spi4-{}cs", 5, (4, 25)),
        ("spi5-{}cs", 13, (12, 26)),
        ("spi6-{}cs", 19, (18, 27)),
        ("spi2-{}cs-pi5", 1, (0, 24)),
        ("spi3-{}cs-pi5", 5, (4, 25)),
        ("spi5-{}cs-pi5", 13, (12, 26)),
    ):
        for count in range(len(selects) + 1):
            pins = {f"cs{index}_pin": (pin,) for index, pin in enumerate(selects[:count])}
            yield name.format(count), {"": (first, first + 1, first + 2), **pins}
    others: dict[str, Pins] = {
        "(pi3-)?(disable|miniuart)-bt": {"": _UART},
        "i2c-(rtc|sensor|mux|fan)": {"": _I2C},
        "i2c-gpio|i2c-rtc-gpio": {"i2c_gpio_sda": (23,), "i2c_gpio_scl": (24,)},
        "mcp251.*|ads7846": {"": _SPI},
        "enc28j60|w5500": {"": _SPI, "int_pin": (25,)},
        "(hifiberry|iqaudio|justboom|allo|googlevoicehat|i2s)-.*|max98357a": {"": _I2S},
        "w1-gpio.*|dht11": {"gpiopin": (4,)},
        "pps-gpio": {"gpiopin": (18,)},
        "gpio-fan": {"gpiopin": (12,)},
        "gpio-poweroff": {"gpiopin": (26,)},
        "gpio-shutdown|gpio-key": {"gpio_pin": (3,)},
        "gpio-ir(-tx)?|pwm-ir-tx": {"gpio_pin": (18,)},
        "pwm": {"pin": (18,)},
        "pwm-2chan": {"pin": (18,), "pin2": (19,)},
        "audremap": {"pins": (12, 13)},
        "sdio": {"": tuple(range(22, 28))},
        "dpi18|vga666|vc4-kms-vga666": {"": tuple(range(2, 22))},
        "dpi24": {"": tuple(range(28))},
    }
    yield from others.items()


def owner(bcm: int, boot_config: Path, *, pi_5: bool) -> Setting | None:
    """The line that takes the pin. One in a section such as [pi4] may apply, so it takes but never frees."""
    switched: dict[str, Setting] = {}
    overlays: list[tuple[Setting, str, dict[str, str]]] = []
    for setting in read_settings(boot_config):
        if setting.key == "enable_uart":
            words = [str(setting)]
        elif setting.key in ("dtparam", "dtoverlay"):
            words = re.split("[,:]", setting.value)
        else:
            continue
        if setting.key == "dtoverlay":
            overlays.append((setting, words.pop(0), {}))
        given = {key.strip(): value.strip().lower() for key, _, value in (w.partition("=") for w in words)}
        if overlays:  # `dtparam` also sets the parameters of the overlay above it
            overlays[-1][2].update(given)
        if setting.key != "dtoverlay":
            for key, value in given.items():
                if value not in _OFF:
                    switched[_ALIASES.get(key, key)] = setting
                elif setting.certain:
                    switched.pop(_ALIASES.get(key, key), None)
    claims = [(setting, _SWITCHES.get(key, ())) for key, setting in switched.items()]
    for setting, name, parameters in overlays:
        claims.append((setting, _overlay_pins(name, parameters)))
        if pi_5:  # its firmware may load NAME-pi5 for NAME
            claims.append((setting, _overlay_pins(f"{name}-pi5", parameters)))
    return next((setting for setting, pins in claims if bcm in pins), None)


def _overlay_pins(name: str, parameters: Mapping[str, str]) -> tuple[int, ...]:
    pins = dict(next((pins for pattern, pins in _overlays() if re.fullmatch(pattern, name)), {}))
    for key, value in parameters.items():
        if pair := re.fullmatch(r"pins_([0-9]+)_([0-9]+)", key):
            pins["pins"] = int(pair[1]), int(pair[2])
        elif key == "ctsrts" and value not in _OFF:  # the two pins after the UART's own
            pins[key] = tuple(pin + 2 for default in pins.values() for pin in default)
        elif value.isdecimal() and _PIN_PARAMETER.fullmatch(key):
            pins[key] = (int(value),)
    return tuple(pin for some in pins.values() for pin in some)
