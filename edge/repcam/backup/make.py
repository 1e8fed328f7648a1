"""Writes a backup. It is safe beside the running daemon."""

import hashlib
import os
import re
import socket
import sqlite3
import time
import zipfile
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from repcam.backup import archive
from repcam.config.load import load_config, read_config
from repcam.errors import InputError, RepcamError
from repcam.journal import database, spare, totals_file
from repcam.journal.damage import is_disk_fault, is_sound
from repcam.journal.salvage import salvage
from repcam.service.setup import Arguments, load_bundles
from repcam.system.files import replacing
from repcam.web.settings.config_text import Settings, read_settings, with_settings


def make_backup(config: Path, state: Path, output: Path) -> list[str]:
    """Returns any warnings. The file is for its owner's eyes only, since the config has passwords."""
    if state.exists() and not os.access(state, os.R_OK | os.X_OK):
        raise InputError(f"{state}: may not be read by this user; run this with sudo")
    if not any(os.path.lexists(state / name) for name in (database.NAME, spare.NAME, totals_file.NAME)):
        raise InputError(
            f"{state}: has no journal; give the --config of `repcam run` just as that has it, as its user"
        )
    load_bundles(Arguments(config), load_config(config))  # or no restore would take it
    text, files = _portable(config)
    for path in archive.files_under(state):
        if archive.is_state_file(name := f"state/{path.as_posix()}"):
            files[name] = state / path
    # Beside the output, since /tmp may be in memory.
    with (
        TemporaryDirectory(prefix=".repcam-", dir=output.resolve().parent) as scratch,
        replacing(output) as draft,
    ):
        files[f"state/{database.NAME}"] = copy = Path(scratch, database.NAME)
        warnings = _copy_journal(state, copy)
        draft.touch(0o600)
        with zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as backup:
            backup.writestr(archive.CONFIG, text)
            for name, path in files.items():
                try:
                    backup.write(path, name)
                except FileNotFoundError:
                    if name.startswith("config/"):  # a zone may forget its templates at any time
                        raise InputError(
                            f"{config}: names {path}, which is not there; correct that first"
                        ) from None
            facts = version("repcam"), socket.gethostname(), time.time_ns() // 1_000_000, backup.namelist()
            manifest = archive.Manifest(archive.MARK, archive.FORMAT, *facts)
            backup.writestr(archive.MANIFEST, msgspec.json.encode(manifest))
    return warnings


def may_replace(path: Path) -> bool:
    """So that a slip cannot replace another kind of file."""
    if not (path.exists() and path.stat().st_size):
        return True
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as old:
        return {archive.MANIFEST, archive.CONFIG} <= set(old.namelist())
    return False


def paths_in(settings: Settings) -> list[tuple[Settings, str]]:
    """Each section and key that names a file."""
    sections = settings, *settings.get("zones", ()), settings.get("mqtt", {}), settings.get("web", {})
    keys = "bundle", "ca_file", "certificate_file", "key_file"
    return [(section, key) for section in sections for key in keys if key in section]


def _portable(config: Path) -> tuple[bytes, dict[str, Path]]:
    """The config with every path leading into its own folder, and those files by their names in the zip."""
    text, folder = read_config(config), config.absolute().parent
    settings, names = read_settings(text, str(config)), dict[Path, str]()
    for section, key in paths_in(settings):
        path = Path(os.path.normpath(folder / section[key]))
        inside = path.relative_to(folder).as_posix() if path.is_relative_to(folder) else ""
        is_fit = archive.is_plain_path(inside) and f"config/{inside}" != archive.CONFIG
        section[key] = names.setdefault(path, inside if is_fit else _brought(path))
    if settings != read_settings(text, str(config)):
        text = with_settings(text, settings, str(config))
    return text, {f"config/{name}": path for path, name in names.items()}


def _brought(path: Path) -> str:
    """Named by its content, so that it cannot clash with one that an earlier restore has brought."""
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
    return "brought/{}-{}".format(digest, re.sub(r"[^\w.-]", "_", path.name))


def _copy_journal(state: Path, copy: Path) -> list[str]:
    """SQLite's own backup reads one moment of it, with what is still in its log."""
    path = state / database.NAME
    if not os.path.lexists(path):
        with database.creating(copy) as new, closing(sqlite3.connect(":memory:")) as nothing:
            if totals := spare.read_spare(state):
                salvage(nothing, totals, new)
        return [f"{path} is not there, so the backup has totals but no history"]
    try:
        with closing(database.connect_beside(path)) as link:
            if (found := database.read_format(link)) > database.FORMAT:
                raise InputError(f"{path}: has format {found}, from a later release; upgrade repcam")
            with closing(sqlite3.connect(copy)) as new:
                link.backup(new)
                new.execute("PRAGMA journal_mode = DELETE")
                if is_sound(new):
                    return []
    except sqlite3.Error as error:
        if is_disk_fault(error):
            raise RepcamError(
                f"{path}: cannot be copied ({error}); free some space, or run this with sudo"
            ) from None
    copy.unlink(missing_ok=True)
    with closing(database.connect_beside(path)) as link, database.creating(copy) as new:
        salvage(link, spare.read_spare(state), new)
    return [f"{path} is damaged, so the backup has what could be read of it"]
