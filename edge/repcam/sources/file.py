"""Frames from a video file."""

from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from repcam.errors import InputError
from repcam.sources.container import open_container
from repcam.sources.frame import Frame
from repcam.sources.picture import to_frame

MAX_PIXELS = 8192 * 4352
_MISSING_END_S = 0.5  # sound files' headers overstate their length by a frame or two
_USUAL_FPS = 25


class VideoError(InputError):
    """A file cannot serve as a clip."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def read_video(path: Path, *, colour: bool = False) -> Iterator[Frame]:
    """Every frame, with times that rise from 0. Damage raises `VideoError` after the frames before it."""
    with _open(path) as container:
        stream = _video_stream(path, container)
        aspect = stream.sample_aspect_ratio
        step_s = 1 / float(stream.guessed_rate or stream.average_rate or _USUAL_FPS)
        t, origin = None, 0.0
        for picture in _decode(path, container, stream):
            stamp = picture.time
            if t is None:
                t, origin = 0.0, stamp or 0.0
            elif stamp is not None and stamp - origin > t:
                t = stamp - origin
            else:
                t += step_s  # raw H.264 has no timestamps
            yield to_frame(picture, t, colour=colour, aspect=aspect)
        if t is None:
            raise VideoError(path, "holds no picture that can be decoded; export it again as H.264")


def _open(path: Path) -> InputContainer:
    if not path.is_file():
        raise VideoError(path, "is a folder, not a video" if path.is_dir() else "no such file")
    try:
        # The prefix keeps a colon in the name from being read as a protocol.
        return open_container(f"file:{path}", options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        cause = error.strerror if isinstance(error, PermissionError) else "not a video, or cut short"
        raise VideoError(path, f"unreadable ({cause}); copy it again from the camera") from error


def _video_stream(path: Path, container: InputContainer) -> VideoStream:
    for stream in container.streams.video:
        # FFmpeg would show cover art, and even a text file, as video.
        if stream.disposition & Disposition.attached_pic or container.format.name == "tty":
            continue
        if stream.codec_context is None:
            raise VideoError(path, "uses a codec that cannot be decoded; export it again as H.264")
        if stream.width * stream.height > MAX_PIXELS:
            raise VideoError(path, f"is {stream.width}x{stream.height}, larger than 8K; scale it down")
        stream.codec_context.thread_count = 1  # callers spread whole clips over the cores
        return stream
    raise VideoError(path, "has no video in it")


def _decode(path: Path, container: InputContainer, stream: VideoStream) -> Iterator[av.VideoFrame]:
    reached_s = 0.0
    try:
        # All streams count toward the end, since sound may outlast the picture.
        for packet in container.demux():
            stamp = packet.pts if packet.pts is not None else packet.dts
            if stamp is not None and packet.time_base:
                reached_s = max(reached_s, (stamp + (packet.duration or 0)) * float(packet.time_base))
            if packet.stream is stream:
                if packet.is_corrupt:
                    raise _cut_short(path, reached_s)
                yield from stream.decode(packet)
    except av.FFmpegError as error:
        raise _cut_short(path, reached_s) from error
    if reached_s and reached_s < _declared_s(container, stream) - _MISSING_END_S:
        raise _cut_short(path, reached_s)


def _declared_s(container: InputContainer, stream: VideoStream) -> float:
    if container.format.name == "avi" and stream.time_base:
        # FFmpeg shortens a cut AVI's duration to fit the file, but keeps the header's frame count.
        return float(stream.frames * stream.time_base)
    return (container.duration or 0) / av.time_base


def _cut_short(path: Path, reached_s: float) -> VideoError:
    return VideoError(path, f"cut short or damaged at {reached_s:.1f} s; copy it again from the camera")
