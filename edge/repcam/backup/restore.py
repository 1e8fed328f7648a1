"""Puts a backup in place, and keeps what it replaces.

A backup that has been tried waits in the state folder. From then on each step can be done again, so if the
power fails, the daemon's next start finishes the work before it reads anything.
"""

import filecmp
import itertools
import os
import shutil
import sqlite3
import stat
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from repcam.backup import archive
from repcam.backup.unpack import try_config, unpack
from repcam.errors import InputError
from repcam.journal import database
from repcam.journal.numbering import clock_ms
from repcam.journal.spare import read_spare
from repcam.journal.store import Store
from repcam.messages import tray
from repcam.service import folders
from repcam.system.files import replacing

_NEW, _PLACING = "new", "placing"  # the backup's files, before and after the old ones are safe


def prepare_restore(
    file: BinaryIO, name: str, config: Path, state: Path, adapt: Callable[[Path], None] | None = None
) -> archive.Manifest:
    """Changes nothing that is in use. `adapt` may change or refuse the backup's config."""
    draft = state / f"{folders.RESTORE}.part"
    if not config.parent.is_dir():
        raise InputError(f"{config.parent}: is no folder; make it first")
    new = draft / _NEW
    try:
        with _as_owner_of(state):
            shutil.rmtree(draft, ignore_errors=True)
            new.mkdir(0o700, parents=True)
            manifest = unpack(file, new)
        try_config(new, manifest)  # as the caller, in whose cache an old bundle's kernels lie
        if adapt:
            adapt(new / archive.CONFIG)
        for _, target in _config_files(new, config):
            if not _may_write(target):
                raise InputError(f"has files for {target.parent}, which cannot be written; try with sudo")
        with _as_owner_of(state):
            _carry_on(new / "state" / database.NAME, manifest.made_ms)
            os.sync()
            draft.rename(state / folders.RESTORE)
    except InputError as error:
        raise InputError(f"{name}: {error}. Nothing has changed.") from None
    finally:
        with _as_owner_of(state):
            shutil.rmtree(draft, ignore_errors=True)
    return manifest


def finish_restore(config: Path, state: Path) -> Path:
    """Returns the folder that has what was replaced. Raises if a daemon has the state folder."""
    work = state / folders.RESTORE
    with closing(Store(state)):
        with _as_owner_of(state):
            if (work / _NEW).exists():
                _keep_old(config, state, work)
                _skip_past(work / _NEW / "state" / database.NAME, _last_seq(work / "state"))
                os.sync()
                (work / _NEW).rename(work / _PLACING)
        for source, target in _config_files(work / _PLACING, config):
            with _as_owner_of(state):
                is_open = _may_write(target)
            with _as_owner_of(state) if is_open else nullcontext():
                if target != config and target.is_symlink():  # what it leads to is not this backup's
                    target.unlink()
                _copy(source, target)
        with _as_owner_of(state):
            for path in list((work / _PLACING).glob("state/*")):
                path.rename(state / path.name)
            os.sync()
            shutil.rmtree(work / _PLACING, ignore_errors=True)
            names = (state / f"replaced-{number}" for number in itertools.count(1))
            return work.rename(next(name for name in names if not name.exists()))


def _keep_old(config: Path, state: Path, kept: Path) -> None:
    for _, target in _config_files(kept / _NEW, config):
        if target.exists():
            _copy(target, kept / "config" / target.relative_to(config.parent))
    (kept / "state").mkdir(exist_ok=True)
    for path in [*state.glob(f"{database.NAME}*"), *(state / name for name in archive.SMALL_STATE)]:
        if os.path.lexists(path):
            path.rename(kept / "state" / path.name)


def _config_files(unpacked: Path, config: Path) -> list[tuple[Path, Path]]:
    """Where each is and where it belongs, unless the same is there already."""
    own, folder = unpacked / archive.CONFIG, unpacked / "config"
    files = archive.files_under(folder)
    pairs = [(folder / one, config if folder / one == own else config.parent / one) for one in files]
    return [pair for pair in pairs if pair[0] == own or not _are_same(*pair)]


def _are_same(source: Path, target: Path) -> bool:
    return os.access(target, os.R_OK, effective_ids=True) and filecmp.cmp(source, target, shallow=False)


def _may_write(target: Path) -> bool:
    folder = next(one for one in target.parents if one.exists())
    return os.access(folder, os.W_OK | os.X_OK, effective_ids=True)


def _copy(source: Path, target: Path) -> None:
    for folder in (one for one in reversed(target.parents) if not one.exists()):
        folder.mkdir()
        if os.geteuid() == 0 and folder.stat().st_mode & stat.S_ISGID:  # or the page could add no bundle
            folder.chmod(0o2770)
    with replacing(target) as draft:
        draft.touch(0o600)
        shutil.copyfile(source, draft)
        # The installed folder hands its group, which is the service's, to new files.
        draft.chmod(0o640 if target.parent.stat().st_mode & stat.S_ISGID else 0o600)


def _carry_on(journal: Path, made_ms: int) -> None:
    """The old card went on after the backup: it gave out more numbers, ended its bouts and sent its word."""
    _skip_past(journal, made_ms)
    with closing(sqlite3.connect(journal)) as link, link:
        link.execute("DELETE FROM open_bouts")
        link.execute("DELETE FROM notes WHERE key = ?", (tray.NOTE,))
        link.execute("REPLACE INTO notes VALUES (?, ?)", (database.RESTORED, str(clock_ms() // 1000)))


def _skip_past(journal: Path, seq: int) -> None:
    """And past the clock in milliseconds, which no count of events can have caught up with."""
    with closing(sqlite3.connect(journal)) as link, link:
        (own,) = link.execute("SELECT total(value) FROM notes WHERE key = 'seq'").fetchone()
        link.execute("REPLACE INTO notes VALUES ('seq', ?)", (str(max(int(own), seq, clock_ms())),))


def _last_seq(state: Path) -> int:
    rows = list(read_spare(state).get("notes", ()))
    with suppress(sqlite3.Error), closing(database.connect(state / database.NAME, writable=False)) as link:
        rows += link.execute("SELECT * FROM notes").fetchall()
    return max((int(value) for key, value in rows if key == "seq" and str(value).isdigit()), default=0)


@contextmanager
def _as_owner_of(folder: Path) -> Iterator[None]:
    """So that root leaves files which the service can use, and follows none of its links as root."""
    owner, is_root, group = folder.stat(), os.geteuid() == 0, os.getegid()
    if is_root:
        os.setegid(owner.st_gid)
        os.seteuid(owner.st_uid)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)
            os.setegid(group)
