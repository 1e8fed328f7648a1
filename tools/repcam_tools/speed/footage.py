"""The frames that are timed, and a model of the usual size to go with them."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from repcam.motion.tracer import trace_frames
from repcam.recognition.classifier import Classifier
from repcam.recognition.features.describe import Describer
from repcam.recognition.metric import Metric
from repcam.recognition.model import Activity, Model
from repcam.recognition.recipe import DEFAULT
from repcam.sources.file import read_video
from repcam.sources.frame import Frame
from repcam_tools import scenes
from repcam_tools.scenes.belt import Belt

SCENES = ("still", "working", "belt", "changing")
USUAL_CLIPS = 20
_USUAL_AXES = 266
_FPS = 30
_ACTIVITY = "sawing"


def rendered(scene: str, width: int, height: int, frames: int) -> Iterator[Frame]:
    """In the scene `changing`, every pixel is drawn anew for each frame."""
    camera, seconds = scenes.Camera(width=width, height=height, fps=_FPS), frames / _FPS
    if scene == "changing":
        rng = np.random.default_rng(0)
        return (Frame(i / _FPS, rng.integers(0, 256, (height, width), np.uint8)) for i in range(frames))
    if scene == "belt":
        return islice(
            Belt(items=math.ceil(2 * seconds), camera=camera, unlike=True, uneven=True).scene(), frames
        )
    return iter(
        scenes.still(seconds, 0, camera)
        if scene == "still"
        else scenes.workshop(_ACTIVITY, seconds, 0, camera)
    )


def filmed(path: Path, width: int, height: int, frames: int, colour: bool) -> Iterator[Frame]:
    """A short video is played again and again."""

    def sized(pixels: np.ndarray) -> np.ndarray:
        return cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)

    def looped() -> Iterator[Frame]:
        began_s = 0.0
        while True:
            times = [0.0]
            for t, luma, full_range, bgr, _ in read_video(path, colour=colour):
                times = [times[-1], t]
                yield Frame(began_s + t, sized(luma), full_range, None if bgr is None else sized(bgr))
            if times[-1] <= times[0]:
                return
            began_s += 2 * times[1] - times[0]

    return islice(looped(), frames)


def in_colour(frames: Iterable[Frame]) -> Iterator[Frame]:
    return (frame._replace(colour=cv2.cvtColor(frame.luma, cv2.COLOR_GRAY2BGR)) for frame in frames)


def stand_in_models(*clips: int) -> list[Model]:
    """The ten rendered activities, with as many members as a bundle of so many clips a class.

    Their arithmetic is that of a built bundle. Only the metric is not learned.
    """
    describe, names = Describer(DEFAULT), sorted(scenes.ACTIVITIES)
    camera = scenes.Camera(fps=_FPS)
    features = np.array([describe(trace_frames(scenes.workshop(name, 4, 0, camera))) for name in names])
    labels, radii = np.arange(len(names), dtype=np.int32), np.ones(len(names))
    axes = np.eye(_USUAL_AXES, describe.size, dtype=np.float32)
    mixing = np.zeros((_USUAL_AXES, _USUAL_AXES), np.float32)
    metric = Metric(features.mean(axis=0), describe.scales().astype(np.float32), axes, mixing)
    points, weights = metric.place(features), np.eye(len(names), dtype=np.float32)
    return [
        Model(
            DEFAULT,
            tuple(Activity(name, count, 1.0) for name in names),
            Classifier(
                points.repeat(count, axis=0),
                labels.repeat(count),
                radii,
                metric,
                weights.repeat(count, axis=0) / count,
            ),
        )
        for count in clips
    ]
