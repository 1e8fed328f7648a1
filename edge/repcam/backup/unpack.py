"""Unpacks a backup into a folder of its own, and tries all of it before anything is replaced."""

import shutil
import sqlite3
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import msgspec

from repcam.backup import archive
from repcam.backup.make import paths_in
from repcam.config.load import load_config, read_config
from repcam.errors import InputError
from repcam.journal import database
from repcam.journal.damage import is_sound
from repcam.service.setup import Arguments, load_bundles
from repcam.system.files import replacing
from repcam.web.settings.config_text import read_settings

_MANIFEST_BYTES, _SPARE_BYTES = 1 << 16, 16 << 20
_FOREIGN = "is not a backup of repcam's"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    RuntimeError,
    OverflowError,
    ValueError,
)


def unpack(file: BinaryIO, folder: Path) -> archive.Manifest:
    """Raises `InputError` with words that follow the file's name."""
    try:
        with zipfile.ZipFile(file) as backup:
            manifest = _manifest(backup)
            if (size := sum(one.file_size for one in backup.infolist())) > archive.MOST_BYTES:
                raise InputError(f"holds over {archive.MOST_BYTES >> 30} GB, more than any backup does")
            if size + _SPARE_BYTES > shutil.disk_usage(folder).free:
                raise InputError(f"needs {(size + _SPARE_BYTES) >> 20} MB of free space; make room for it")
            for name in manifest.files:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (
                    backup.open(name) as packed,
                    replacing(folder / name) as draft,
                    draft.open("wb") as plain,
                ):
                    draft.chmod(0o600)  # as the service makes them, whoever restores
                    shutil.copyfileobj(packed, plain)
    except InputError:
        raise
    except _DAMAGE:
        raise InputError(f"is damaged, cut short, or {_FOREIGN.removeprefix('is ')}") from None
    _try_journal(folder / "state" / database.NAME)
    return manifest


def _manifest(backup: zipfile.ZipFile) -> archive.Manifest:
    try:
        with backup.open(archive.MANIFEST) as packed:
            head = msgspec.json.decode(packed.read(_MANIFEST_BYTES), type=dict[str, object])
        if head.get("this_is") != archive.MARK:
            raise InputError(_FOREIGN)
        if msgspec.convert(head.get("format"), int) > archive.FORMAT:
            raise InputError("is from a later release; upgrade repcam")
        manifest = msgspec.convert(head, archive.Manifest)
    except (KeyError, msgspec.MsgspecError):
        raise InputError(_FOREIGN) from None
    names = manifest.files
    is_whole = (
        sorted([*names, archive.MANIFEST]) == sorted(backup.namelist()) and len(names) <= archive.MOST_FILES
    )
    is_ours = all(
        archive.is_state_file(one) or (one.startswith("config/") and archive.is_plain_path(one))
        for one in names
    )
    if not (is_whole and is_ours and {archive.CONFIG, f"state/{database.NAME}"} <= set(names)):
        raise InputError("has other files than it should; it is damaged, or has been changed")
    return manifest


def try_config(folder: Path, manifest: archive.Manifest) -> None:
    """With its bundles, as the daemon would load it. It writes nothing in the folder."""
    path = folder / archive.CONFIG
    try:
        settings = read_settings(read_config(path), str(path))
        named = {archive.CONFIG, *(f"config/{section[key]}" for section, key in paths_in(settings))}
        if named != {name for name in manifest.files if name.startswith("config/")}:
            raise InputError("its files are not those that it names")
        load_bundles(Arguments(path), load_config(path))
    except InputError as error:
        raise InputError(
            f"has a config that cannot be used: {str(error).replace(f'{path.parent}/', '')}"
        ) from None


def _try_journal(path: Path) -> None:
    with closing(sqlite3.connect(path)) as link:
        if not is_sound(link):
            raise InputError("has a journal that is damaged, or from a later release")
