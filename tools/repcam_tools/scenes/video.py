"""Rendered frames as video files, and as folders of training clips."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange

from repcam.media.h264 import writing_h264
from repcam.sources.frame import Frame
from repcam_tools.cores import map_on_cores
from repcam_tools.scenes.activities import ACTIVITIES
from repcam_tools.scenes.alterations import peek
from repcam_tools.scenes.bench import workshop
from repcam_tools.scenes.camera import DEFAULT_CAMERA, Camera
from repcam_tools.scenes.randomness import stream

_BT601 = 6  # FFmpeg's number for the matrix that OpenCV's YCrCb uses


def write_video(path: Path, frames: Iterable[Frame], fps: float, *, crf: int = 20) -> None:
    """An H.264 mp4 with the frames' own times and luma range. An odd size gains a row or column."""
    first, frames = peek(frames)
    if first is None:
        raise ValueError(f"{path}: no frames to write")
    # One thread, so that the pixels do not depend on the number of cores.
    options = {"preset": "superfast", "crf": str(crf), "bf": "0", "threads": "1"}
    with writing_h264(path, options, fps=fps) as write:
        for frame in frames:
            write(frame.t, yuv_picture(frame))


def write_workshop(
    folder: Path,
    clips_per_activity: int,
    seconds: float,
    seed: int = 0,
    camera: Camera = DEFAULT_CAMERA,
    *,
    activities: Sequence[str] = ACTIVITIES,
) -> list[Path]:
    """`folder/sawing/sawing_01.mp4` and so on, on all cores. Every clip has its own person and room."""
    clips = []
    for activity in activities:
        (folder / activity).mkdir(parents=True, exist_ok=True)
        for number in range(1, clips_per_activity + 1):
            name = f"{activity}_{number:02}"
            clip_seed = int(stream(seed, name).integers(1 << 62))
            clips.append((folder / activity / f"{name}.mp4", activity, seconds, clip_seed, camera))
    return list(map_on_cores(_write_clip, clips))


def _write_clip(clip: tuple[Path, str, float, int, Camera]) -> Path:
    path, activity, seconds, seed, camera = clip
    cv2.setNumThreads(1)
    write_video(path, workshop(activity, seconds, seed, camera), camera.fps)
    return path


def yuv_picture(frame: Frame) -> av.VideoFrame:
    """Luma goes in untouched, where a conversion by FFmpeg could change its range."""
    luma = cv2.copyMakeBorder(
        frame.luma, 0, len(frame.luma) % 2, 0, frame.luma.shape[1] % 2, cv2.BORDER_REPLICATE
    )
    height, width = luma.shape
    planes = np.full((height * 3 // 2, width), 128, np.uint8)
    planes[:height] = luma
    if frame.colour is not None:
        small = cv2.resize(frame.colour, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        chroma = cv2.cvtColor(small, cv2.COLOR_BGR2YCrCb).transpose(2, 0, 1)[[2, 1]]
        if not frame.full_range:
            chroma = np.rint(128 + (chroma - 128.0) * 224 / 255)
        planes[height:] = chroma.reshape(-1, width)
    picture = av.VideoFrame.from_ndarray(planes, format="yuv420p")
    picture.color_range = ColorRange.JPEG if frame.full_range else ColorRange.MPEG
    picture.colorspace = _BT601
    return picture
