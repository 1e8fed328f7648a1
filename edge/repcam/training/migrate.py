"""Brings a bundle of format 1 up to date as it is loaded. The file stays as it is.

Its traces are trained on afresh, which gives it today's features, metric and radii. Where they cannot serve,
or would keep a small device busy for many minutes, its stored classifier is used as it was.
"""

import dataclasses
import logging
import zipfile

import numpy as np
from msgspec.structs import replace

from repcam.bundle.clips import each_clip, footage_digest, read_index
from repcam.bundle.model import checked_classifier
from repcam.bundle.read import Manifest
from repcam.errors import InputError
from repcam.motion.trace import collect
from repcam.recognition.model import Model
from repcam.training.examples import Example, make_example
from repcam.training.train import train

MOST_CLIPS = 200
_SOFTNESS = 0.1  # of format 1

log = logging.getLogger(__name__)


def migrate(archive: zipfile.ZipFile, manifest: Manifest, arrays: dict[str, np.ndarray]) -> Model:
    stored = _as_stored(manifest, arrays)
    if manifest.recipe.metric != "learned":
        return stored  # the published method has not changed
    model = (
        _retrained(archive) if sum(activity.clips for activity in manifest.classes) <= MOST_CLIPS else None
    )
    if model is None or model.classes != stored.classes:
        log.warning(
            "%s: keeps the wide radii of format 1, and may name what it was not taught; build it again",
            archive.filename,
        )
        return stored
    return model


def _as_stored(manifest: Manifest, arrays: dict[str, np.ndarray]) -> Model:
    """Its one square projection is a metric with every feature for an axis, and its votes weigh the same."""
    manifest = replace(manifest, recipe=replace(manifest.recipe, phases=0))
    if manifest.recipe.metric == "learned":
        same = np.eye(arrays["centre"].size, dtype=np.float32)
        is_own = np.equal.outer(arrays["labels"], range(len(manifest.classes)))
        arrays = arrays | {
            "spread": same.sum(axis=0),
            "axes": same,
            "mixing": arrays["projection"] - same,
            "weights": (is_own / np.maximum(is_own.sum(axis=0), 1)).astype(np.float32),
        }
    classifier = dataclasses.replace(checked_classifier(manifest, arrays), softness=_SOFTNESS)
    return Model(manifest.recipe, manifest.classes, classifier)


def _retrained(archive: zipfile.ZipFile) -> Model | None:
    try:
        index = read_index(archive)
        examples = [_without_trace(make_example(clip, index.recipe)) for clip in each_clip(archive, index)]
    except (InputError, KeyError, ValueError, IndexError):
        return None
    return train(examples, index.recipe).model if any(example.work.wholes for example in examples) else None


def _without_trace(example: Example) -> Example:
    """So that only one trace at a time is in memory."""
    clip = example.clip
    group = clip.group or footage_digest(clip.trace).hex()
    return example._replace(clip=clip._replace(trace=collect(()), group=group))
