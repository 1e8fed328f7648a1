"""Writes a bundle. docs/reference/files.md gives the format."""

import io
import zipfile
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

import msgspec
import numpy as np
import yaml

from repcam.bundle import read as bundle
from repcam.bundle.clips import INDEX, Clip, Entry, Index, trace_name
from repcam.bundle.model import read_model
from repcam.errors import InputError
from repcam.motion.trace import Trace
from repcam.recognition.model import Model
from repcam.recognition.recipe import Recipe
from repcam.system.files import check_destination, replacing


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
    arrays = {"members": classifier.members, "labels": classifier.labels}
    if classifier.metric and classifier.weights is not None:
        arrays |= {"weights": classifier.weights, **classifier.metric._asdict()}
    index = Index(
        recipe,
        [Entry(clip.name, clip.activity, clip.group, clip.cycles, clip.view, clip.steps) for clip in clips],
    )
    with replacing(path) as draft:
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr(_part(bundle.MANIFEST), text)
            archive.writestr(_part(bundle.DATABASE), _npz(arrays, zipfile.ZIP_STORED))
            archive.writestr(_part(INDEX), msgspec.json.encode(index))
            for number, clip in enumerate(clips):
                archive.writestr(_part(trace_name(number)), _npz(_arrays(clip.trace), zipfile.ZIP_DEFLATED))
        try:
            with bundle.open_bundle(draft) as written:
                read_model(written)
        except InputError as error:
            raise InputError(str(error).replace(str(draft), str(path))) from error


def _is_bundle(path: Path) -> bool:
    return zipfile.is_zipfile(path) and zipfile.Path(path, bundle.MANIFEST).exists()


def _arrays(trace: Trace) -> dict[str, np.ndarray]:
    return {name: np.asarray(value) for name, value in trace._asdict().items()}


def _part(name: str) -> zipfile.ZipInfo:
    part = zipfile.ZipInfo(name)  # dated 1980, so that the time of the build leaves no mark
    part.create_system, part.external_attr = 3, 0o644 << 16
    return part


def _npz(arrays: Mapping[str, np.ndarray], compression: int) -> bytes:
    """As `np.savez_compressed`, but at the quickest level: the usual one takes longer than the training."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, array in arrays.items():
            np.save(plain := io.BytesIO(), array)
            archive.writestr(_part(f"{name}.npy"), plain.getvalue(), compression, 1)
    return packed.getvalue()
