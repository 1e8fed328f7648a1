"""Draws onto a video what repcam sees in it, so that a wrong answer explains itself."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import av
import cv2
import numpy as np

from repcam.clip.answer import Answer, classify_trace
from repcam.clip.bouts import find_bouts
from repcam.clip.spans import find_work
from repcam.errors import InputError
from repcam.events import UNKNOWN, Status
from repcam.media.h264 import writing_h264
from repcam.motion.trace import Trace
from repcam.pipeline import Pipeline
from repcam.recognition.model import Model
from repcam.recognition.windows import Window
from repcam.sources.container import open_container
from repcam.sources.frame import Frame
from repcam.system.files import check_destination

MASK, PATH, JUDGED, RUNNING = (0, 255, 0), (0, 230, 255), (255, 190, 60), (90, 230, 90)  # BGR
_WHITE, _GREY = (255, 255, 255), (70, 70, 70)
_SIDE, _NARROWEST = 640, 480  # pixels: the picture's longer side, and what the words need
_LINE, _BAR = 26, 8
_PATH_S = 1.5
_CARRIED = 0.5  # of the moments, from frame to frame, or a few stray pixels would fling the centroid about
_MARK = "annotated by repcam"

Picture = tuple[float, np.ndarray]
"""A time, and BGR pixels."""


def annotate(frames: Iterable[Frame], model: Model, trace: Trace, answer: Answer) -> Iterator[Picture]:
    """`frames` carry colour. `trace` and `answer` are those of the same frames as one clip."""
    windows = find_work(trace, find_bouts(trace, model.rest_s), model.recipe).wholes
    whole = f"whole clip: {_drawable(answer.activity, model)} ({answer.confidence:.2f})"
    if answer.activity == UNKNOWN:
        whole += f", nearest {_drawable(classify_trace(model, trace, closed_set=True).activity, model)}"
    whole += f", count {answer.count.cycles}"
    for t, picture, status in watch(frames, model):
        for window in windows:
            if window.start_s <= t <= window.end_s:
                _outline(picture, window, trace.grid)
        picture = captioned(picture, model, status, whole)
        yield t, np.vstack([picture, _timeline(picture.shape[1], windows, t, trace.times[-1])])


def watch(frames: Iterable[Frame], model: Model) -> Iterator[tuple[float, np.ndarray, Status]]:
    """Each frame with its mask and its centroid's path drawn in, and what `run` reports at that moment."""
    pipeline, size, sums = Pipeline(model), None, np.zeros(3)
    path: deque[tuple[float, float, float]] = deque()
    for frame in frames:
        assert frame.colour is not None
        pipeline.feed(frame)
        size = size or [
            max(2 * round(n * _SIDE / 2 / max(frame.luma.shape)), 2) for n in frame.luma.shape[::-1]
        ]
        picture = cv2.resize(frame.colour, size)
        mask = cv2.resize(pipeline.motion_mask().astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        cv2.copyTo(cv2.add(picture // 2, np.array([*MASK, 0]) / 2), mask, picture)
        moments = cv2.moments(mask, True)
        sums = _CARRIED * sums + [moments["m00"], moments["m10"], moments["m01"]]
        if moments["m00"]:
            path.append((frame.t, sums[1] / sums[0], sums[2] / sums[0]))
        while path and path[0][0] < frame.t - _PATH_S:
            path.popleft()
        if path:
            points = np.array(path)[:, 1:].astype(np.int32)
            cv2.polylines(picture, [points], False, PATH, 2, cv2.LINE_AA)
            cv2.circle(picture, points[-1].tolist(), 6, PATH, -1, cv2.LINE_AA)
        yield frame.t, picture, pipeline.status


def captioned(picture: np.ndarray, model: Model, status: Status, remark: str) -> np.ndarray:
    """With the status and a remark underneath, where they hide nothing."""
    margin = max(_NARROWEST - picture.shape[1], 0) // 2
    canvas = np.pad(picture, ((0, 2 * _LINE + 8), (margin, margin), (0, 0)))
    now = f"now: {_drawable(status.activity, model)}"
    if status.cadence_hz:
        now += f", {status.cadence_hz:.2f} Hz"
    if status.running:
        now += f", count {status.count}"
    for line, (text, colour) in enumerate(
        ((now, RUNNING if status.running else _WHITE), (remark, JUDGED)), 1
    ):
        width = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 1, 1)[0][0]
        origin, scale = (8, len(picture) + line * _LINE - 3), min(0.65, (canvas.shape[1] - 24) / width)
        cv2.putText(canvas, text, origin, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, 1, cv2.LINE_AA)
    return canvas


def check_writable(path: Path) -> None:
    """Footage ends in .mp4 too, so only an earlier annotation may be replaced."""
    check_destination(path, ".mp4")
    if path.exists() and path.stat().st_size and not _is_annotation(path):
        raise InputError(f"{path}: exists and was not made by --annotate; give another name")


def write_annotation(path: Path, pictures: Iterable[Picture]) -> None:
    with writing_h264(path, {"preset": "veryfast", "bf": "0"}, comment=_MARK) as write:
        for t, pixels in pictures:
            write(t, av.VideoFrame.from_ndarray(pixels, format="bgr24"))


def _is_annotation(path: Path) -> bool:
    with (
        suppress(av.FFmpegError),
        open_container(f"file:{path}", format="mp4") as container,
    ):
        return container.metadata.get("comment") == _MARK
    return False


def _drawable(name: str, model: Model) -> str:
    """OpenCV's font lacks many letters, so a name that may need them gets its number in the verdict."""
    return name if name.isascii() else f"#{model.classes.index(name) + 1} {name}"


def _outline(picture: np.ndarray, window: Window, grid: tuple[int, int]) -> None:
    corners = np.minimum(np.reshape(window.box, (2, 2)) + np.array([[0], [1]]), grid) / grid
    first, last = (corners * (np.array(picture.shape[:2]) - 1))[:, ::-1].astype(int).tolist()
    cv2.rectangle(picture, first, last, JUDGED, 2)


def _timeline(width: int, windows: list[Window], t: float, end_s: float) -> np.ndarray:
    bar, times = np.full((_BAR, width, 3), _GREY, np.uint8), np.linspace(0, end_s, width)
    for window in windows:
        bar[:, (window.start_s <= times) & (times <= window.end_s)] = JUDGED
    bar[:, np.abs(times - t) <= 2 * times[1]] = _WHITE
    return bar
