"""repcam's own lines at the end of a Raspberry Pi's config.txt, which hold its pins off while it boots."""

import re
from collections import ChainMap
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path

from repcam.admin.boot_config import read_settings
from repcam.admin.requests import OffLevel
from repcam.system.files import replacing

BOOT_CONFIG = Path("/boot/firmware/config.txt")
_FIRST, _LAST = b"# repcam: pins off while booting", b"# repcam: end"
_OURS = re.compile(rb"gpio=([0-9]+)=(?:op,d[hl]|ip),(p[ud])")
_LEVEL_GOES_BY = {"ip": "pull", "op": "drive"}
_LAST_PULLED_UP = 8


def pull_at_power_on(bcm: int) -> str:
    return "pu" if bcm <= _LAST_PULLED_UP else "pd"


def boot_line(pin: OffLevel) -> str:
    return f"gpio={pin.bcm}=op,{'dh,pu' if pin.is_high else 'dl,pd'}"


def is_stale(pins: Sequence[OffLevel]) -> bool:
    """Whether there are lines of ours, and they are not those for these pins."""
    ours, _ = _divided(BOOT_CONFIG.read_bytes())
    return bool(ours) and ours != _wanted(pins, ours)


def write_lines(pins: Sequence[OffLevel]) -> None:
    """They come last, since the last line for a pin wins. Every other line stays as it is."""
    before = BOOT_CONFIG.read_bytes()
    ours, others = _divided(before)
    text = b"".join(others)
    if wanted := _wanted(pins, ours):
        # A file that is included can end in a section for one board.
        sections = re.findall(rb"(?m)^\s*(\[.*?\]|include)", text)
        lines = [b"[all]"] * (sections[-1:] != [b"[all]"])
        lines += [_FIRST + b" (repcam rewrites these lines)", *wanted, _LAST]
        text += b"\n" * (not text.endswith(b"\n")) + b"\n".join(lines) + b"\n"
    if text == before:
        return
    if not (original := BOOT_CONFIG.with_name("config.txt.before-repcam")).exists():
        with replacing(original) as draft:
            draft.write_bytes(before)
    with replacing(BOOT_CONFIG) as draft:
        draft.write_bytes(text)


def _wanted(pins: Sequence[OffLevel], ours: Sequence[bytes]) -> list[bytes]:
    """A pin that is given up may still have its relay. It keeps its pull until later lines set its level."""
    pulls = {int(line[1]): line[2].decode() for line in map(_OURS.fullmatch, ours) if line}
    settings, kept = list(read_settings(BOOT_CONFIG)), []
    for bcm in sorted(pulls.keys() - {pin.bcm for pin in pins}):
        lines = [one for one in settings if one.sets_pin(bcm)]
        later = takewhile(lambda one: str(one).encode() not in ours, reversed(lines))
        state = ChainMap(*(one.pin_state for one in later if one.certain))
        is_taken = "use" in state and _LEVEL_GOES_BY.get(state["use"], "use") in state
        # Without ours, an earlier line would count again, and it may turn the relay on.
        if not is_taken and (len(lines) > 1 or pulls[bcm] != pull_at_power_on(bcm)):
            kept.append(f"gpio={bcm}=ip,{pulls[bcm]}")
    return [line.encode() for line in (*map(boot_line, pins), *kept)]


def _divided(text: bytes) -> tuple[list[bytes], list[bytes]]:
    """Our lines, bare, and the others with their line ends. With no end mark, ours end at the first other."""
    ours, others, is_inside = [], [], False
    for line in text.splitlines(keepends=True):
        if line.startswith((_FIRST, _LAST)):
            is_inside = line.startswith(_FIRST)
        elif is_inside and _OURS.fullmatch(line.strip()):
            ours.append(line.strip())
        else:
            others.append(line)
            is_inside &= _LAST in text
    return ours, others
