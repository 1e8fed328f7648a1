"""The state folder: one daemon at a time, and what becomes of the journal when its file or disk fails."""

import hashlib
import itertools
import logging
import os
import sqlite3
import threading
import zlib
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from repcam.errors import RepcamError
from repcam.journal import database, totals_file
from repcam.journal.database import Database, LaterFormatError, is_damage
from repcam.journal.entry import Entry
from repcam.journal.history.facts import Series
from repcam.journal.history.keeper import count_day
from repcam.journal.history.tables import Batch
from repcam.journal.ledger import Ledger

_IMPORTED = "imported"
_FAULTS = (OSError, sqlite3.Error, ValueError, zlib.error)

log = logging.getLogger(__name__)


class FolderInUseError(RepcamError):
    """Another daemon has the state folder."""


def has_journal(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in (database.NAME, totals_file.NAME))


class Store:
    """A fault of the disk raises nothing. It shows in `failure`, and the next call tries again."""

    def __init__(self, folder: Path, marks: Sequence[Path] = ()) -> None:
        """`marks` are places for an empty file that tells the next run of numbers which were not saved."""
        self.failure: str | None = None
        self.damage: str | None = None
        """What was set aside in this run."""
        self.follows_unsaved_run = any(map(os.path.lexists, marks))
        self._folder, self._path, self._marks = folder, folder / database.NAME, marks
        self._database: Database | None = None
        self._claim: int | None = None
        self._imported: Path | None = None
        self._lock = threading.Lock()
        with suppress(OSError):
            self._claim_folder()

    def load(self) -> Ledger | None:
        """None if there may be something stored that cannot be read now."""
        with self._lock:
            try:
                ledger = self._read()
            except (*_FAULTS, FolderInUseError) as error:
                self._fail(error)
                return None
            self._import_totals(ledger)
            return ledger

    def save(
        self, ledger: Ledger, entries: Sequence[Entry], after: int, history: Batch | None = None
    ) -> int | None:
        """As `Database.save`, but None if it failed."""
        with self._lock:
            try:
                pruned = self._open(writable=True).save(ledger, entries, after, history)
            except (*_FAULTS, FolderInUseError) as error:
                self._fail(error)
                return None
            if self.failure:
                log.info("%s is being saved again, with all that waited in memory", self._path)
            self.failure = None
            self._tidy()
            return pruned

    def entries(self, after: int, before: int, limit: int) -> list[Entry] | None:
        """None if they cannot be read now."""
        with self._lock:
            try:
                if not os.path.lexists(self._path):
                    return []
                return self._open(writable=False).entries(after, before, limit)
            except (*_FAULTS, FolderInUseError) as error:
                self._fail(error)
                return [] if is_damage(error) else None

    def count_day(self, since: int, until: int) -> Counter[Series] | None:
        """None if the history cannot be read now."""
        with self._lock:
            try:
                return count_day(self._open(writable=True).history, since, until)
            except (*_FAULTS, FolderInUseError) as error:
                self._fail(error)
                return None

    def close(self) -> None:
        with self._lock:
            self._close_database()
            if self._claim is not None:
                os.close(self._claim)
                self._claim = None

    def _claim_folder(self) -> None:
        """A lock on the folder itself needs no room, and ends with the process."""
        self._folder.mkdir(parents=True, exist_ok=True)
        if self._claim is not None or os.name != "posix":
            return
        import fcntl

        claim = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(claim)
            raise FolderInUseError(
                f"{self._folder}: another repcam keeps its totals here; stop that one, "
                "or give this one a config file and a state folder of its own"
            ) from None
        self._claim = claim

    def _open(self, *, writable: bool) -> Database:
        if self._database is None or self._database.writable < writable:
            self._close_database()
            self._claim_folder()
            self._database = Database(self._path, writable=writable)
        return self._database

    def _read(self) -> Ledger:
        try:
            return self._open(writable=True).ledger()
        except LaterFormatError:
            raise
        except _FAULTS as error:
            self._fail(error)
        # It may have been set aside just now, or have never been made.
        if self._path not in self._folder.iterdir() or not self._path.stat().st_size:
            return Ledger()
        return self._open(writable=False).ledger()

    def _import_totals(self, ledger: Ledger) -> None:
        """The file's digest is saved with its totals, so a kill before it is renamed adds nothing twice."""
        path = self._folder / totals_file.NAME
        if not os.path.lexists(path):
            return
        try:
            data = path.read_bytes()
            if ledger.notes.get(_IMPORTED) != (digest := hashlib.sha256(data).hexdigest()):
                ledger.add(totals_file.parse_totals(data))
            ledger.notes[_IMPORTED], self._imported = digest, path
        except (OSError, ValueError, msgspec.DecodeError) as error:
            self._set_aside(path, error)

    def _tidy(self) -> None:
        for mark in filter(os.path.lexists, self._marks):
            with suppress(OSError):
                mark.unlink()
        if self._imported:
            with suppress(OSError):
                self._imported.rename(_free_name(self._imported, "imported"))
            self._imported = None

    def _fail(self, error: Exception) -> None:
        self._close_database()
        if is_damage(error) and self._set_aside(self._path, error):
            return
        cause = getattr(error, "strerror", None) or error
        cure = "" if isinstance(error, LaterFormatError) else "; free some space or replace the card"
        if not self.failure:
            self.failure = f"{self._path} cannot be written ({cause}), so counts are in memory only{cure}"
            log.error("%s", self.failure)
        for mark in self._marks:
            with suppress(OSError):
                mark.touch(exist_ok=False)

    def _set_aside(self, path: Path, error: Exception) -> bool:
        """Whether it is out of the way."""
        kept, known = path, self.damage
        with suppress(OSError):
            free = _free_name(path, "unread")
            if os.path.lexists(wal := Path(f"{path}-wal")):
                wal.rename(f"{free}-wal")
            kept = path.rename(free)
        self.damage = f"{path} is damaged ({error}); it is kept as {kept.name}, and what it held is left out"
        if self.damage != known:
            log.error("%s", self.damage)
        return kept != path

    def _close_database(self) -> None:
        if self._database:
            with suppress(sqlite3.Error):
                self._database.close()
        self._database = None


def _free_name(path: Path, word: str) -> Path:
    names = (path.with_name(f"{path.name}.{word}-{number}") for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
