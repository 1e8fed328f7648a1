"""Reads a Raspberry Pi's config.txt into its settings."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_MAX_INCLUDE_DEPTH = 4
_PIN_WORDS = {"ip": "use", "op": "use", "dh": "drive", "dl": "drive", "pu": "pull", "pd": "pull"}
_PIN_WORDS |= {"np": "pull", "pn": "pull"} | {f"a{number}": "use" for number in range(9)}


class Setting(NamedTuple):
    key: str
    value: str
    certain: bool
    """False in a section such as [pi4], which may or may not apply."""

    def __str__(self) -> str:
        return f"{self.key}={self.value}"

    @property
    def pin_state(self) -> dict[str, str]:
        """The word that a gpio line has for each of its pins' use, drive and pull, where it has one."""
        words = re.findall(r"\w+", self.value.partition("=")[2])
        return {_PIN_WORDS[word]: word for word in words if word in _PIN_WORDS}

    def sets_pin(self, bcm: int) -> bool:
        spans = re.findall(r"([0-9]+)(?:-([0-9]+))?", self.value.partition("=")[0])
        return self.key == "gpio" and any(int(first) <= bcm <= int(last or first) for first, last in spans)


def read_settings(path: Path) -> Iterator[Setting]:
    section = "all"
    for line in _lines(path):
        if header := re.fullmatch(r"\[(.*)\]", line):
            section = header[1].lower()
        elif "=" in line and section != "none":
            key, _, value = line.partition("=")
            yield Setting(key, value, section == "all")


def _lines(path: Path, depth: int = 0) -> Iterator[str]:
    for text in path.read_text(errors="replace").splitlines():
        line = text.partition("#")[0].strip()
        if not line.startswith("include "):
            yield line
        elif (included := path.parent / line.split(maxsplit=1)[1]).is_file() and depth < _MAX_INCLUDE_DEPTH:
            yield from _lines(included, depth + 1)
