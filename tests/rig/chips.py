"""GPIO chips for the real gpiod's settings to act on. Like a Pi's, their lines keep their level when freed.

`python -m tests.rig.chips FOLDER ARGUMENTS...` is the `repcam` command with these chips.
"""

import errno
import sys
import time
from contextlib import AbstractContextManager
from pathlib import Path
from types import SimpleNamespace

import gpiod
from gpiod.line import Direction, Value

from repcam.sinks.gpio import lines as gpio_lines

# As on a Pi 5 with an early kernel, the header is not the first chip.
PI_5 = {
    "gpiochip0": ("gpio-brcmstb@107d508500", ["PWR_LED", "SD_PWR", *[""] * 30]),
    "gpiochip4": ("pinctrl-rp1", [f"GPIO{number}" for number in range(28)]),
}


class Chips:
    def __init__(self, folder, patch=setattr, layout=PI_5):
        self.folder, self.layout = Path(folder).resolve(), layout
        self.holders, self.pulls = {}, {}
        self.unplugged = False
        self.folder.mkdir(exist_ok=True)
        for name in layout:
            (self.folder / name).touch()
        patch(gpio_lines, "DEVICES", self.folder)
        patch(gpiod, "Chip", lambda path: _Chip(self, Path(path).name))

    def edges(self, offset, chip="gpiochip4"):
        """The time and level of the first write, and of each change."""
        edges = []
        for line in (self.folder / chip).read_text().split("\n")[:-1]:
            written, level, at = line.split()
            if int(written) == offset and (not edges or edges[-1][1] != int(level)):
                edges.append((float(at), int(level)))
        return edges

    def levels(self, offset, chip="gpiochip4"):
        return [level for _, level in self.edges(offset, chip)]

    def write(self, chip, offset, value):
        if self.unplugged:
            raise OSError(errno.ENODEV, "No such device")
        with (self.folder / chip).open("a") as history:
            history.write(f"{offset} {int(value == Value.ACTIVE)} {time.monotonic()}\n")


class _Chip(AbstractContextManager):
    def __init__(self, chips, name):
        self._chips, self._name = chips, name
        self._label, self._lines = chips.layout[name]

    def __exit__(self, *_):
        pass

    def get_info(self):
        return SimpleNamespace(name=self._name, label=self._label, num_lines=len(self._lines))

    def get_line_info(self, offset):
        holder = self._chips.holders.get((self._name, offset))
        return SimpleNamespace(name=self._lines[offset], used=bool(holder), consumer=holder)

    def request_lines(self, config, consumer):
        (offset,) = config
        if (self._name, offset) in self._chips.holders:
            raise OSError(errno.EBUSY, "Device or resource busy")
        self._chips.holders[self._name, offset] = consumer
        self._configure(config)
        return SimpleNamespace(
            reconfigure_lines=self._configure,
            set_value=lambda offset, value: self._chips.write(self._name, offset, value),
            release=lambda: self._chips.holders.pop((self._name, offset)),
        )

    def _configure(self, config):
        ((offset, settings),) = config.items()
        assert settings.direction == Direction.OUTPUT and not settings.active_low
        self._chips.pulls[offset] = settings.bias.name
        self._chips.write(self._name, offset, settings.output_value)


if __name__ == "__main__":
    from repcam.commands.cli import main

    Chips(sys.argv.pop(1))
    main()
