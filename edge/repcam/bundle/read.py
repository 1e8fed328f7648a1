"""Reads the one file that goes from the PC to the device. docs/reference/files.md gives the format."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from repcam.config.yaml_file import load_yaml
from repcam.errors import InputError
from repcam.recognition.model import Activity
from repcam.recognition.recipe import Recipe

FORMAT = 2
MANIFEST, DATABASE = "manifest.yaml", "database.npz"
MAX_BYTES = 1 << 30
MAX_PART_BYTES = {MANIFEST: 1 << 18, DATABASE: 64 << 20}
"""The database's limit is what a 512 MB Pi can hold twice over while it reloads."""


class Accuracy(Struct, frozen=True, forbid_unknown_fields=True):
    """Cross-validated on the training clips, one whole clip at a time."""

    clips: int
    closed_set: float
    """The share whose nearest class was their own."""
    within_radius: float
    """The share that were also inside its radius."""


class Manifest(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    format: int = FORMAT
    made_by: str
    recipe: Recipe
    classes: Annotated[tuple[Activity, ...], Meta(min_length=1)]
    temperature: Annotated[float, Meta(gt=0, le=100)]
    accuracy: Accuracy | None = None


class _Version(Struct):
    format: int


@contextmanager
def open_bundle(path: Path) -> Iterator[zipfile.ZipFile]:
    """The checked archive. Whatever damage comes to light while it is open becomes one line."""
    if not path.is_file():
        raise InputError(f"{path}: no such bundle; make one with `repcam build`")
    try:
        with zipfile.ZipFile(path) as archive:
            _check_size(path, "in all", archive.infolist(), MAX_BYTES)
            for name, limit in MAX_PART_BYTES.items():
                _check_size(
                    path, f"for {name}", [part for part in archive.infolist() if part.filename == name], limit
                )
            version = load_yaml(archive.read(MANIFEST), _Version, f"{path}: {MANIFEST}").format
            if not 1 <= version <= FORMAT:
                cure = "upgrade repcam" if version > FORMAT else "build it again from its clips"
                raise InputError(f"{path}: has format {version}, and this repcam reads 1 to {FORMAT}; {cure}")
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
            yield archive
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"{path}: {error.strerror}; let this user read it") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        KeyError,
        ValueError,
        RuntimeError,
        MemoryError,
    ) as error:
        raise InputError(f"{path}: is damaged or not a bundle; copy it again, or build it again") from error


def read_manifest(archive: zipfile.ZipFile) -> Manifest:
    return load_yaml(archive.read(MANIFEST), Manifest, f"{archive.filename}: {MANIFEST}")


def read_arrays(archive: zipfile.ZipFile, name: str, limit: int) -> dict[str, np.ndarray]:
    data = io.BytesIO(archive.read(name))
    with zipfile.ZipFile(data) as inner:
        _check_size(Path(str(archive.filename)), f"for {name}", inner.infolist(), limit)
    data.seek(0)
    with np.load(data, allow_pickle=False) as arrays:
        return dict(arrays)


def _check_size(path: Path, what: str, parts: list[zipfile.ZipInfo], limit: int) -> None:
    if (size := sum(part.file_size for part in parts)) > limit:
        raise InputError(
            f"{path}: is too large ({size / 2**20:.1f} MB {what}; at most {limit / 2**20:g}); "
            "build it from fewer clips"
        )
