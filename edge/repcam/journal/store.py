"""The state folder: one daemon at a time, and what becomes of the journal when its file or disk fails."""

import hashlib
import itertools
import logging
import os
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from repcam.errors import InputError, RepcamError
from repcam.journal import database, spare, totals_file
from repcam.journal.damage import check_structure, is_disk_fault, is_sound
from repcam.journal.database import Database, LaterFormatError
from repcam.journal.entry import Entry
from repcam.journal.history.keeper import Span, Stored, read_stored
from repcam.journal.history.tables import Batch, HistoryTables
from repcam.journal.ledger import Ledger
from repcam.journal.salvage import salvage
from repcam.system.files import replacing

T = TypeVar("T")
_IMPORTED = "imported"

log = logging.getLogger(__name__)


class FolderInUseError(RepcamError):
    """Another daemon has the state folder."""


def has_journal(folder: Path) -> bool:
    return any(os.path.lexists(folder / name) for name in (database.NAME, totals_file.NAME))


def is_claimed(folder: Path) -> bool:
    """Whether a daemon keeps its journal here now."""
    if os.name != "posix":
        return False
    import fcntl

    with suppress(PermissionError), ExitStack() as stack:
        stack.callback(os.close, claim := os.open(folder, os.O_RDONLY))
        try:
            fcntl.flock(claim, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


class Store:
    """A fault of the disk raises nothing. It shows in `failure`, and the next call tries again."""

    def __init__(self, folder: Path, marks: Sequence[Path] = ()) -> None:
        """`marks` are places for an empty file that tells the next run of numbers which were not saved."""
        self.failure: str | None = None
        self.damage: str | None = None
        """What was set aside in this run."""
        self.bug: str | None = None
        """An error that came of neither the disk nor the file."""
        self.follows_unsaved_run = any(map(os.path.lexists, marks))
        self._folder, self._path, self._marks = folder, folder / database.NAME, marks
        self._database: Database | None = None
        self._claim: int | None = None
        self._imported: Path | None = None
        self._spare = spare.Spare(folder)
        self._lock = threading.Lock()
        with suppress(OSError):
            self._claim_folder()

    def load(self) -> Ledger | None:
        """None if there may be something stored that cannot be read now."""
        with self._lock:
            try:
                ledger = self._read()
            except Exception as error:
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
                # Folding is the likeliest place for a bug, and the history is whole without it.
                history = history and history._replace(may_fold=not self.bug)
                pruned = self._open(writable=True).save(ledger, entries, after, history)
            except Exception as error:
                self._fail(error)
                return None
            if self.failure:
                log.info("%s is being saved again, with all that waited in memory", self._path)
            self.failure = None
            self._tidy()
            self._copy(is_last=False)
            return pruned

    def entries(self, after: int, before: int, limit: int) -> list[Entry] | None:
        """None if they cannot be read now."""
        with self._lock:
            try:
                if not os.path.lexists(self._path):
                    return []
                return self._open(writable=False).entries(after, before, limit)
            except Exception as error:
                self._fail(error)
                # Events in memory must not wait behind damage that cannot be mended.
                return [] if self.failure and not is_disk_fault(error) else None

    def amend(self, change: Callable[[HistoryTables], T]) -> T:
        """One durable commit. Unlike the rest it raises, so that whoever made an entry can make it again."""
        with self._lock:
            try:
                return self._open(writable=True).amend(change)
            except InputError:
                raise
            except Exception as error:
                self._fail(error)
                raise RepcamError("the journal cannot be written now, so nothing was entered") from None

    def read_counts(self, spans: Sequence[Span]) -> Stored | None:
        """The cycles that ended in each span; None if the history cannot be read now."""
        with self._lock:
            try:
                if not os.path.lexists(self._path):
                    return Stored({span: Counter() for span in spans}, {})
                return read_stored(self._open(writable=False).history, spans)
            except Exception as error:
                self._fail(error)
                return None

    def close(self) -> None:
        with self._lock:
            self._copy(is_last=True)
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
        for wait_s in (0, 0.01, 0.2):  # `is_claimed` holds the lock for an instant
            threading.Event().wait(wait_s)  # time.sleep fails under libfaketime, which a test uses
            with suppress(BlockingIOError):
                fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                self._claim = claim
                return
        os.close(claim)
        raise FolderInUseError(
            f"{self._folder}: another repcam keeps its totals here; stop that one, "
            "or give this one a config file and a state folder of its own"
        )

    def _open(self, *, writable: bool) -> Database:
        if self._database and not self._database.is_in_place():
            self._make_anew("it was deleted or changed while in use")
        if self._database is None or self._database.writable < writable:
            self._close_database()
            self._claim_folder()
            if writable and not os.path.lexists(self._path):
                self._make_anew("it has gone" if os.path.lexists(self._folder / spare.NAME) else None)
            self._database = Database(self._path, writable=writable)
        return self._database

    def _read(self) -> Ledger:
        try:
            return self._checked(writable=True)
        except LaterFormatError:
            raise
        except Exception as error:
            self._fail(error)
        if not {self._path, self._folder / spare.NAME} & set(self._folder.iterdir()):
            return Ledger()  # it has never been made
        return self._checked(writable=False)

    def _checked(self, *, writable: bool) -> Ledger:
        file = self._open(writable=writable)
        check_structure(file.link)
        counts = {table: file.rows(table) for table in ("totals", "notes")}
        if writable and spare.is_behind(counts, spare.read_spare(self._folder)):
            self._make_anew(f"it has less than {spare.NAME}")
        return self._open(writable=writable).ledger()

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
            kept = _free_name(path, "unread")
            with suppress(OSError):
                path = path.rename(kept)
            self._note_damage(
                totals_file.NAME, error, f"it is kept as {path.name}, and what it held is left out"
            )

    def _copy(self, *, is_last: bool) -> None:
        if self._database and self._database.writable:
            with suppress(sqlite3.Error):  # the next commit meets it too
                self._spare.update(self._database, is_last=is_last)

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
        cure = "; free some space or replace the card" if is_disk_fault(error) else ""
        is_known = repr(error) in (self.bug or "")
        if not (cure or is_known or isinstance(error, LaterFormatError | FolderInUseError)):
            try:
                with closing(database.connect(self._path, writable=False)) as link:
                    is_damaged = not is_sound(link)
                if is_damaged:
                    return self._make_anew(error)
                self.bug = f"{self._path} is sound, but repcam failed on it ({error!r}); please report that"
                log.error("%s", self.bug, exc_info=error)
            except (OSError, sqlite3.Error) as later:
                error, cure = later, "; free some space or replace the card"
        if not self.failure:
            cause = getattr(error, "strerror", None) or error
            self.failure = f"{self._path} cannot be written ({cause}), so counts are in memory only{cure}"
            log.error("%s", self.failure)
        for mark in self._marks:
            with suppress(OSError):
                mark.touch(exist_ok=False)

    def _make_anew(self, damage: Exception | str | None) -> None:
        """The old file stays in its place until the new one is whole. One that is still open is read on."""
        path, kept, exists = self._path, _free_name(self._path, "unread"), os.path.lexists(self._path)
        was_open = bool(self._database)
        with replacing(path) as draft:
            with database.creating(draft) as new:
                if damage:
                    with closing(self._old_link()) as old:
                        spoilt = salvage(old, spare.read_spare(self._folder), new)
            for ending in ("-wal", ""):
                with suppress(FileNotFoundError):
                    Path(f"{path}{ending}").rename(f"{kept}{ending}")
        if damage:
            lost = f"all but parts of {', '.join(sorted(spoilt))}" if spoilt else "all"
            outcome = f"a new one has {lost if exists or was_open else f'the totals of {spare.NAME}'}"
            self._note_damage(path.name, damage, f"it is kept as {kept.name}, and " * exists + outcome)

    def _old_link(self) -> sqlite3.Connection:
        if file := self._database:
            self._database = None
            return file.link
        exists = os.path.lexists(self._path)
        return database.connect(self._path, writable=False) if exists else sqlite3.connect(":memory:")

    def _note_damage(self, name: str, cause: Exception | str, outcome: str) -> None:
        known, self.damage = self.damage, f"{self._folder / name} is damaged ({cause}); {outcome}"
        if self.damage != known:
            log.error("%s", self.damage)

    def _close_database(self) -> None:
        if self._database:
            with suppress(sqlite3.Error):
                self._database.close()
        self._database = None


def _free_name(path: Path, word: str) -> Path:
    names = (path.with_name(f"{path.name}.{word}-{number}") for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))
