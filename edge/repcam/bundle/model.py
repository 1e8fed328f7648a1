"""The model in a bundle of today's format."""

import hashlib
import zipfile
from dataclasses import replace

import numpy as np

from repcam.bundle.clips import read_lessons
from repcam.bundle.read import DATABASE, MANIFEST, MAX_PART_BYTES, Manifest, read_arrays, read_manifest
from repcam.recognition.classifier import Classifier
from repcam.recognition.features.describe import Describer
from repcam.recognition.metric import Metric
from repcam.recognition.model import Model


def read_model(archive: zipfile.ZipFile) -> Model:
    """What recognition needs. Of the training traces, only lessons are kept."""
    manifest = read_manifest(archive)
    classifier = checked_classifier(manifest, read_database(archive))
    model = Model(manifest.recipe, manifest.classes, classifier, digest_of(archive))
    return replace(model, lessons=read_lessons(archive, model.classes))


def read_database(archive: zipfile.ZipFile) -> dict[str, np.ndarray]:
    return read_arrays(archive, DATABASE, MAX_PART_BYTES[DATABASE])


def digest_of(archive: zipfile.ZipFile) -> str:
    return hashlib.sha256(archive.read(MANIFEST) + archive.read(DATABASE)).hexdigest()


def checked_classifier(manifest: Manifest, arrays: dict[str, np.ndarray]) -> Classifier:
    """Raises ValueError unless the arrays fit the manifest and each other."""
    features, members, labels = Describer(manifest.recipe).size, arrays["members"], arrays["labels"]
    shapes: dict[str, tuple[int, ...]] = {"members": (labels.size, features)}
    if is_learned := manifest.recipe.metric == "learned":
        axes = arrays["axes"].size // features
        shapes |= {
            "centre": (features,),
            "spread": (features,),
            "axes": (axes, features),
            "mixing": (axes, axes),
            "weights": (labels.size, len(manifest.classes)),
        }
        if not (arrays["spread"] > 0).all():
            raise ValueError("spread")
    for name, shape in shapes.items():
        if (
            arrays[name].shape != shape
            or arrays[name].dtype != np.float32
            or not np.isfinite(arrays[name]).all()
        ):
            raise ValueError(name)
    if labels.dtype != np.int32 or labels.ndim != 1 or (np.diff(labels) < 0).any():
        raise ValueError("labels")
    if np.unique(labels).tolist() != list(range(len({activity.name for activity in manifest.classes}))):
        raise ValueError("labels")
    radii = np.array([activity.radius for activity in manifest.classes])
    if not is_learned:
        return Classifier(members, labels, radii)
    metric = Metric(*(arrays[name] for name in Metric._fields))
    return Classifier(members, labels, radii, metric, arrays["weights"], manifest.temperature)
