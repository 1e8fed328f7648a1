"""Cycle totals and the event number, kept across restarts and power cuts."""

import itertools
import logging
import os
import threading
from pathlib import Path
from typing import Annotated, Literal

import msgspec

SAVE_EVERY_S = 30.0
# The stored number runs this far ahead, so that none is used twice after a power cut.
SEQ_RESERVE = 1000
_CLOSE_S = 3.0

log = logging.getLogger(__name__)

_Count = Annotated[int, msgspec.Meta(ge=0)]


class _Stored(msgspec.Struct):
    format: Literal[1] = 1
    seq: _Count = 0
    totals: dict[str, dict[str, _Count]] = {}
    last_counts: dict[str, _Count] = {}


class Totals:
    """With no `path`, nothing is stored. Writing has its own thread, as an SD card can stall for seconds."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._now = _load(path) if path else _Stored()
        self._saved = b""
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._keep_saved, name="totals", daemon=True)
        self._thread.start()

    def next_seq(self) -> int:
        with self._lock:
            self._now.seq += 1
            return self._now.seq

    def add(self, zone: str, activity: str, cycles: int) -> None:
        with self._lock:
            totals = self._now.totals.setdefault(zone, {})
            totals[activity] = totals.get(activity, 0) + cycles

    def end_bout(self, zone: str, count: int) -> None:
        with self._lock:
            self._now.last_counts[zone] = count

    def of(self, zone: str) -> dict[str, int]:
        return self._now.totals.get(zone, {})

    def last_count(self, zone: str) -> int:
        return self._now.last_counts.get(zone, 0)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSE_S)

    def _keep_saved(self) -> None:
        self._save(SEQ_RESERVE)
        while not self._closing.wait(SAVE_EVERY_S):
            self._save(SEQ_RESERVE)
        self._save(0)

    def _save(self, reserve: int) -> None:
        with self._lock:
            data = msgspec.json.encode(msgspec.structs.replace(self._now, seq=self._now.seq + reserve))
        if self._path and data != self._saved:
            try:
                _write_durably(self._path, data)
                self._saved = data
            except OSError as error:
                log.error("%s: totals not saved (%s); free some space or replace the card", self._path, error)


def _load(path: Path) -> _Stored:
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Stored)
    except (FileNotFoundError, NotADirectoryError):
        return _Stored()
    except (ValueError, msgspec.DecodeError, OSError) as error:
        names = (path.with_name(f"{path.name}.unread-{number}") for number in itertools.count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        log.error("%s: damaged, or from a later release (%s); kept as %s, counting from 0", path, error, kept)
        return _Stored()


def _write_durably(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".new")
    with draft.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
