"""Traces each clip under each change of its pictures. One pass serves both recipes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from msgspec.structs import replace

from repcam.bundle.clips import Clip
from repcam.clip.bouts import FoundBout
from repcam.clip.spans import SHORTEST_S, Work, find_work
from repcam.motion.moments import PAPER_PIXELS
from repcam.motion.shrink import shrink_factor
from repcam.motion.tracer import trace_frames
from repcam.recognition.recipe import DEFAULT, PAPER
from repcam.sources.file import VideoError, read_video
from repcam.sources.frame import Frame
from repcam.training.examples import make_example, mask_settings
from repcam_tools import scenes
from repcam_tools.scenes.randomness import stream
from repcam_tools.study.changes import PLAIN, SAMPLE, Change, change_pictures
from repcam_tools.training.folder import ClipFile
from repcam_tools.training.reading import all_read, on_all_cores

LONGEST_S = 21.0
"""Of a clip: the papers' 512 frames at 25 fps. Its pictures are held in memory."""
_SEARCHED_FRAMES = 100  # in the middle of a clip, for where its motion is


class Take(NamedTuple):
    clip: Clip
    bouts: list[FoundBout]
    works: dict[str, Work]
    """By a recipe's base."""


class Workshop(NamedTuple):
    """What is rendered for the camera angles. The papers also test three clips of each activity at each."""

    activities: Sequence[str] = scenes.ACTIVITIES
    clips: int = 10
    sample: int = 3
    seconds: float = 10.0


Takes = dict[Change, list[Take]]


def film(files: Sequence[ClipFile], groups: Sequence[str], changes: Collection[Change], sample: int) -> Takes:
    """`sample` clips of each activity, spread over its folder, get the costly changes."""
    sampled: set[ClipFile] = set()
    for activity in {file.activity for file in files}:
        own = [file for file in files if file.activity == activity]
        sampled.update(own[i] for i in np.linspace(0, len(own) - 1, sample).round().astype(int))
    jobs = [
        (file, group, _wanted(changes, file in sampled)) for file, group in zip(files, groups, strict=True)
    ]
    return _by_change(all_read(list(on_all_cores(_film, jobs, "Changing clips"))))


def render(workshop: Workshop, changes: Collection[Change]) -> Takes:
    """Plain clips face the worker, and an `angle` shows the same work from elsewhere."""
    jobs = [
        (activity, number, workshop.seconds, _wanted(changes, number < workshop.sample))
        for activity in workshop.activities
        for number in range(workshop.clips)
    ]
    return _by_change(on_all_cores(_render, jobs, "Rendering angles"))


def read_frames(path: Path) -> Iterator[Frame]:
    """The beginning of a clip, at the size at which the papers' mask is measured."""
    for frame in takewhile(lambda frame: frame.t <= LONGEST_S, read_video(path, colour=True)):
        factor = shrink_factor(frame.luma.shape[0], frame.luma.shape[1], PAPER_PIXELS)
        yield from scenes.rescale([frame], 1 / factor)


def _wanted(changes: Collection[Change], is_sampled: bool) -> set[Change]:
    return {change for change in changes if is_sampled or not change.is_sampled}


def _film(job: tuple[ClipFile, str, set[Change]]) -> dict[Change, Take] | VideoError:
    file, group, changes = job
    cv2.setNumThreads(1)
    try:
        frames = list(read_frames(file.path))
    except VideoError as error:
        return error
    if frames[-1].t < SHORTEST_S:
        return VideoError(file.path, f"too short (at least {SHORTEST_S} s); film it for longer")
    plain = _take(frames, file.name, file.activity, group)
    takes = dict.fromkeys({PLAIN} | changes & {SAMPLE}, plain)
    if others := changes - takes.keys():
        motion = scenes.find_motion(frames[max(len(frames) - _SEARCHED_FRAMES, 0) // 2 :][:_SEARCHED_FRAMES])
        for change in others:
            takes[change] = _take(change_pictures(frames, change, motion), file.name, file.activity, group)
    return takes


def _render(job: tuple[str, int, float, set[Change]]) -> dict[Change, Take]:
    activity, number, seconds, changes = job
    cv2.setNumThreads(1)
    name, takes = f"{activity} {number}", {}
    seed = int(stream(0, name).integers(1 << 62))
    for change in {PLAIN, *changes}:
        camera = scenes.Camera(azimuth_deg=change.x, elevation_deg=change.y, colour=True)
        takes[change] = _take(scenes.workshop(activity, seconds, seed, camera), name, activity, "")
    return takes


def _take(frames: Iterable[Frame], name: str, activity: str, group: str) -> Take:
    clip = Clip(name, activity, trace_frames(frames, mask_settings(PAPER), colour=True), group)
    example = make_example(clip, replace(DEFAULT, variations=0))
    return Take(
        clip, example.bouts, {"default": example.work, "paper": find_work(clip.trace, example.bouts, PAPER)}
    )


def _by_change(clips: Iterable[dict[Change, Take]]) -> Takes:
    takes = defaultdict(list)
    for clip in clips:
        for change, take in clip.items():
            takes[change].append(take)
    return dict(takes)
