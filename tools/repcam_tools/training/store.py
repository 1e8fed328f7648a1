"""Writes a bundle, and reads its training traces back. docs/bundle.md gives the format."""

import hashlib
import io
import zipfile
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
import yaml

from repcam.bundle import read as bundle
from repcam.errors import InputError
from repcam.motion.trace import CELL_COLUMNS, Trace
from repcam.recognition.model import Model
from repcam.recognition.recipe import Recipe
from repcam.system.files import check_destination, replacing
from repcam_tools.training.examples import Clip

INDEX = "traces/index.json"


class _Entry(msgspec.Struct, frozen=True):
    name: str
    activity: str
    group: str


class _Index(msgspec.Struct, frozen=True):
    recipe: Recipe
    """As it was given, with its open settings still open."""
    clips: list[_Entry]


def check_writable(path: Path) -> None:
    """So that a slip of the hand shows before the clips are read, and costs no other file."""
    check_destination(path)
    if path.exists() and path.suffix != ".bundle" and path.stat().st_size and not _is_bundle(path):
        raise InputError(f"{path}: exists and is not a bundle; give another name")


def write_bundle(
    path: Path, model: Model, accuracy: bundle.Accuracy | None, recipe: Recipe, clips: Sequence[Clip]
) -> None:
    """Replaces `path` in one step, once the new file is on disk and loads. Equal input gives equal bytes."""
    classifier = model.classifier
    manifest = bundle.Manifest(
        made_by=f"repcam {version('repcam')}",
        recipe=model.recipe,
        classes=model.activities,
        temperature=classifier.temperature,
        accuracy=accuracy,
    )
    text = yaml.safe_dump(
        msgspec.json.decode(msgspec.json.encode(manifest)), sort_keys=False, allow_unicode=True
    )
    arrays = {name: getattr(classifier, name) for name in ("members", "labels", "centre", "projection")}
    index = _Index(recipe, [_Entry(clip.name, clip.activity, clip.group) for clip in clips])
    with replacing(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(_part(bundle.MANIFEST), text)
            archive.writestr(_part(bundle.DATABASE), _npz(arrays, zipfile.ZIP_STORED))
            archive.writestr(_part(INDEX), msgspec.json.encode(index))
            for number, clip in enumerate(clips):
                archive.writestr(_part(_trace_name(number)), _npz(_arrays(clip.trace), zipfile.ZIP_DEFLATED))
        try:
            bundle.load_model(draft)
        except InputError as error:
            raise InputError(str(error).replace(str(draft), str(path))) from error


def read_clips(path: Path) -> tuple[Recipe, list[Clip]]:
    """The recipe and the traces that a bundle was built from."""
    with bundle.open_bundle(path) as archive:
        index = msgspec.json.decode(archive.read(INDEX), type=_Index)
        return index.recipe, [
            Clip(entry.name, entry.activity, _trace(archive, number), entry.group)
            for number, entry in enumerate(index.clips)
        ]


def footage_digest(trace: Trace) -> bytes:
    """A clip is known by this, whatever its name."""
    return hashlib.sha256(trace.times.tobytes() + trace.offsets.tobytes() + trace.cells.tobytes()).digest()


def _is_bundle(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, bundle.MANIFEST).exists()


def _trace_name(number: int) -> str:
    return f"traces/{number:04}.npz"


def _arrays(trace: Trace) -> dict[str, np.ndarray]:
    return {name: np.asarray(value) for name, value in trace._asdict().items()}


def _trace(archive: zipfile.ZipFile, number: int) -> Trace:
    """Raises ValueError unless the arrays fit each other, since kernels read them unchecked."""
    arrays = bundle.read_arrays(archive, _trace_name(number), bundle.MAX_BYTES)
    rows, columns = map(int, arrays["grid"])
    times, offsets = arrays["times"].astype(np.float64), arrays["offsets"].astype(np.int64)
    cells = np.ascontiguousarray(arrays["cells"], np.uint8).reshape(-1, CELL_COLUMNS)
    moments = arrays["moments"].astype(np.float32)
    in_step = (
        times.shape == offsets.shape == (len(moments) + 1,) and offsets[0] == 0 and offsets[-1] == len(cells)
    )
    if not (in_step and (np.diff(offsets) >= 0).all() and (np.diff(times) >= 0).all()):
        raise ValueError("offsets")
    if not (0 < rows < 256 and 0 < columns < 256 and (cells[:, :2] < (rows, columns)).all()):
        raise ValueError("cells")
    return Trace((rows, columns), times, offsets, cells, moments)


def _part(name: str) -> zipfile.ZipInfo:
    part = zipfile.ZipInfo(name)  # dated 1980, so that the time of the build leaves no mark
    part.create_system, part.external_attr = 3, 0o644 << 16
    return part


def _npz(arrays: Mapping[str, np.ndarray | None], compression: int) -> bytes:
    """As `np.savez_compressed`, but at the quickest level: the usual one takes longer than the training."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, array in arrays.items():
            if array is not None:
                np.save(plain := io.BytesIO(), array)
                archive.writestr(_part(f"{name}.npy"), plain.getvalue(), compression, 1)
    return packed.getvalue()
