"""The demo's training clips, its unseen scene, and a picture of that."""

from collections.abc import Sequence
from pathlib import Path

import cv2

from repcam.media.annotation import captioned, watch
from repcam.recognition.model import Model
from repcam.sources.file import read_video
from repcam.system.files import replacing
from repcam_tools import scenes
from repcam_tools.scenes.randomness import stream

CLIPS, CLIP_S = 5, 7.0
CAMERA = scenes.Camera(fps=20, colour=True)
_CYCLES = (9, 15)
_PICTURED = "sawing"


def unseen_scene(activities: Sequence[str], seed: int) -> scenes.Scene:
    """Someone walks in, does each activity once in some order, and leaves."""
    rng = stream(seed, "unseen")
    steps: list[scenes.Step] = [scenes.Empty(1), scenes.WalkIn()]
    for place in rng.permutation(len(activities)):
        steps += [scenes.Stand(3), scenes.Work(activities[place], int(rng.integers(*_CYCLES)))]
    steps += [scenes.Stand(2), scenes.WalkOut(), scenes.Empty(1)]
    return scenes.scripted(steps, int(rng.integers(1 << 62)), CAMERA)


def save_picture(path: Path, video: Path, truth: Sequence[scenes.Bout], model: Model) -> None:
    """One frame as `classify --annotate` draws it, in mid-stroke and late in a bout."""
    bout = next((bout for bout in truth if bout.activity == _PICTURED), truth[0])
    moment_s = bout.end_s - 1.75 / bout.cadence_hz
    frames = (frame for frame in read_video(video, colour=True) if frame.t >= bout.start_s - 2)
    picture, status = next((picture, status) for t, picture, status in watch(frames, model) if t >= moment_s)
    picture = captioned(
        picture, model, status, "a rendered scene; green: motion; yellow: its centroid's path"
    )
    with replacing(path) as draft:
        draft.write_bytes(cv2.imencode(path.resolve().suffix, picture)[1].tobytes())
