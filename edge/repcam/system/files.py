"""Files that repcam writes: refused before the work begins, and replaced in one step after it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from repcam.errors import InputError


def check_destination(path: Path, *suffixes: str) -> None:
    """With `suffixes`, it must end in one of them, so that a slip cannot replace another kind of file."""
    real = Path(os.path.realpath(path))
    if not real.parent.is_dir() or (os.path.lexists(real) and not real.is_file()):
        raise InputError(f"{path}: cannot be written; give a file name in a folder that exists")
    if not os.access(real.parent, os.W_OK):
        raise InputError(f"{path}: cannot be written; this user may not write to its folder")
    if suffixes and real.suffix.lower() not in suffixes:
        raise InputError(f"{path}: is not a {suffixes[0]} file; give a name that ends in {suffixes[0]}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write. It takes the place of `path` only if all goes well, and once it is on the disk."""
    path = path.resolve()
    # Hidden, so that `build` never takes it for a clip.
    draft = path.with_name(f".repcam-{os.getpid()}-{threading.get_ident()}.part")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(path)
        _sync_folder(path.parent)
    finally:
        with suppress(OSError):  # on a read-only disk this fails too, and would hide the first error
            draft.unlink()


@contextmanager
def replacing_privately(path: Path) -> Iterator[Path]:
    """The same, for this user's eyes only."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.touch(0o600)
        yield draft


def write_private(path: Path, data: bytes) -> None:
    with replacing_privately(path) as draft:
        draft.write_bytes(data)


def _sync_folder(folder: Path) -> None:
    """So that a file which names this one cannot reach the disk before it."""
    with suppress(OSError):  # not every system can
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
