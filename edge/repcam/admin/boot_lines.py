"""repcam's own lines at the end of a Raspberry Pi's config.txt, which hold its pins off while it boots."""

import re
from collections.abc import Sequence
from pathlib import Path

from repcam.admin.requests import OffLevel
from repcam.system.files import replacing

BOOT_CONFIG = Path("/boot/firmware/config.txt")
_FIRST, _LAST = b"# repcam: pins off while booting", b"# repcam: end"
# Only our own kind of line goes, so that a lost end mark cannot take the user's lines with it.
_OURS = re.compile(rb"# repcam: .*|gpio=[0-9]+=op,d[hl],p[ud]")


def boot_line(pin: OffLevel) -> str:
    return f"gpio={pin.bcm}=op,{'dh,pu' if pin.is_high else 'dl,pd'}"


def written_lines() -> list[str]:
    ours, _ = _divided(BOOT_CONFIG.read_bytes())
    return [line.decode() for line in ours if line.startswith(b"gpio=")]


def write_lines(pins: Sequence[OffLevel]) -> None:
    """They come last, since the last line for a pin wins. Every other line stays as it is."""
    before = BOOT_CONFIG.read_bytes()
    _, kept = _divided(before)
    text = b"".join(kept)
    if pins:
        sections = [line.partition(b"#")[0].strip() for line in kept if line.lstrip().startswith(b"[")]
        lines = [b"[all]"] * (sections[-1:] != [b"[all]"])
        lines += [
            _FIRST + b" (repcam rewrites these lines)",
            *(boot_line(pin).encode() for pin in pins),
            _LAST,
        ]
        text += b"\n" * (not text.endswith(b"\n")) + b"\n".join(lines) + b"\n"
    if text == before:
        return
    if not (original := BOOT_CONFIG.with_name("config.txt.before-repcam")).exists():
        with replacing(original) as draft:
            draft.write_bytes(before)
    with replacing(BOOT_CONFIG) as draft:
        draft.write_bytes(text)


def _divided(text: bytes) -> tuple[list[bytes], list[bytes]]:
    """Our lines, bare, and the others with their line ends."""
    ours, others, is_inside = [], [], False
    for line in text.splitlines(keepends=True):
        is_inside |= line.startswith(_FIRST)
        if is_inside and _OURS.fullmatch(line.strip()):
            ours.append(line.strip())
        else:
            others.append(line)
        is_inside &= not line.startswith(_LAST)
    return ours, others
