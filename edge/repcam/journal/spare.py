"""A second copy of the journal's smallest tables. One bad page would cost such a table whole."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from repcam.journal import database
from repcam.system.files import replacing

NAME = f"{database.NAME}.spare"
EVERY_S = 600.0
_NAMING, COUNTING = ("series", "clocks"), ("totals", "zones", "places", "notes")

Tables = dict[str, list[tuple[Any, ...]]]


def read_spare(folder: Path) -> Tables:
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode((folder / NAME).read_bytes(), type=Tables)
    return {}


def is_behind(tables: Tables, spare: Tables) -> bool:
    """Whether a journal has lost commits that the spare copy has seen, as when its log is damaged."""
    return any(own < copied for own, copied in zip(_progress(tables), _progress(spare), strict=True))


def _progress(tables: Tables) -> tuple[int, int]:
    """Two numbers that never fall: all cycles, and the last `seq`."""
    with suppress(TypeError, ValueError, IndexError):  # in a damaged copy
        seqs = [int(value) for key, value in tables.get("notes", ()) if key == "seq"]
        return sum(row[2] for row in tables.get("totals", ())), max(seqs, default=0)
    return 0, 0


class Spare:
    def __init__(self, folder: Path) -> None:
        self._path, self._due = folder / NAME, 0.0
        self._written: Tables = {}

    def update(self, journal: database.Database, *, is_last: bool = False) -> None:
        """Counts change with every commit, and would wear the card, so they are copied only now and then."""
        tables = {name: journal.rows(name) for name in _NAMING}
        is_new = any(rows != self._written.get(name) for name, rows in tables.items())
        if not (is_new or is_last or time.monotonic() > self._due):
            return
        tables |= {name: journal.rows(name) for name in COUNTING}
        with suppress(OSError):  # a bad disk shows in the journal's own commits
            if tables != self._written:
                with replacing(self._path) as draft:
                    draft.write_bytes(msgspec.json.encode(tables))
            self._written, self._due = tables, time.monotonic() + EVERY_S
