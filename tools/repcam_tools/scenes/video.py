"""Frames into H.264: files, folders of training clips, and a starved stream."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.codeccontext import VideoCodecContext
from av.video.reformatter import ColorRange

from repcam.sources.frame import Frame
from repcam_tools.cores import map_on_cores
from repcam_tools.scenes.activities import ACTIVITIES
from repcam_tools.scenes.alterations import peek
from repcam_tools.scenes.bench import workshop
from repcam_tools.scenes.camera import DEFAULT_CAMERA, Camera
from repcam_tools.scenes.randomness import stream

_TICK_S = Fraction(1, 90_000)
_BT601 = 6  # FFmpeg's number for the matrix that OpenCV's YCrCb uses


def write_video(path: Path, frames: Iterable[Frame], fps: float, *, crf: int = 20) -> None:
    """An H.264 mp4 with the frames' own times and luma range. An odd size gains a row or column."""
    first, frames = peek(frames)
    if first is None:
        raise ValueError(f"{path}: no frames to write")
    with av.open(f"file:{path}", "w", format="mp4") as container:
        video = container.add_stream("libx264", rate=Fraction(fps).limit_denominator(1001))
        video.time_base = _TICK_S
        _prepare(video.codec_context, first, {"preset": "superfast", "crf": str(crf), "bf": "0"})
        video.codec_context.time_base = _TICK_S
        for frame in frames:
            picture = _picture(frame)
            picture.pts, picture.time_base = round(frame.t / _TICK_S), _TICK_S
            container.mux(video.encode(picture))
        container.mux(video.encode())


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


def starve(frames: Iterable[Frame], *, key_interval: int, bits_per_pixel: float) -> Iterator[Frame]:
    """The frames after a trip through H.264, with a key frame every `key_interval` frames."""
    first, frames = peek(frames)
    if first is None:
        return
    height, width = first.luma.shape
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    assert isinstance(encoder, VideoCodecContext) and isinstance(decoder, VideoCodecContext)
    keys = f"keyint={key_interval}:min-keyint={key_interval}:scenecut=0"
    _prepare(encoder, first, {"preset": "veryfast", "tune": "zerolatency", "x264-params": keys})
    # The rate is nominal: it only turns bits a frame into bits a second.
    encoder.time_base, encoder.framerate = Fraction(1, 25), Fraction(25)
    encoder.bit_rate = max(round(bits_per_pixel * width * height * 25), 4000)
    decoder.thread_count = 1
    for index, frame in enumerate(frames):
        picture = _picture(frame)
        picture.pts = index
        for packet in encoder.encode(picture):  # with zero latency, each frame comes straight back
            for decoded in decoder.decode(packet):
                plane = decoded.planes[0]
                luma = (
                    np.frombuffer(memoryview(plane), np.uint8)
                    .reshape(-1, plane.line_size)[:height, :width]
                    .copy()
                )
                colour = None
                if frame.colour is not None:
                    colour = decoded.to_ndarray(format="bgr24")[:height, :width].copy()
                yield frame._replace(luma=luma, colour=colour)


def _write_clip(clip: tuple[Path, str, float, int, Camera]) -> Path:
    path, activity, seconds, seed, camera = clip
    cv2.setNumThreads(1)
    write_video(path, workshop(activity, seconds, seed, camera), camera.fps)
    return path


def _prepare(encoder: VideoCodecContext, first: Frame, options: dict[str, str]) -> None:
    encoder.height, encoder.width = (length + length % 2 for length in first.luma.shape)
    encoder.pix_fmt, encoder.thread_count, encoder.options = "yuv420p", 1, options
    encoder.color_range = ColorRange.JPEG if first.full_range else ColorRange.MPEG
    encoder.colorspace = _BT601


def _picture(frame: Frame) -> av.VideoFrame:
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
    return picture
