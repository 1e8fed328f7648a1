"""Tells one repcam from another, even if their cards are copies."""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

REPLAY = "-replay"
"""Ends the name of a run on a file, whose `seq` and totals are not the device's."""
SERIAL = Path("/sys/firmware/devicetree/base/serial-number")


class Device(NamedTuple):
    name: str
    """The same at each start."""
    run: str
    """New at each start."""

    @property
    def live(self) -> bool:
        return not self.name.endswith(REPLAY)


def identify(state_folder: Path, *, live: bool) -> Device:
    """From the board, since all that is on the card can be cloned, and the folder, since a PC can run two."""
    board = _read(SERIAL) or _read(Path("/etc/machine-id")) + _burnt_in_addresses()
    name = hashlib.sha256(board + bytes(state_folder.absolute())).hexdigest()[:8]
    return Device(name if live else name + REPLAY, secrets.token_hex(8))


def _burnt_in_addresses() -> bytes:
    cards = (link.parent for link in Path("/sys/class/net").glob("*/device"))
    fixed = (card for card in cards if _read(card / "addr_assign_type") == b"0")
    return b"".join(sorted(_read(card / "address") for card in fixed))


def _read(path: Path) -> bytes:
    with suppress(OSError):
        return path.read_bytes().strip()
    return b""
