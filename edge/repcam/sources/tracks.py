"""Opens a video file and picks the track that a player would show."""

from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from repcam.errors import InputError
from repcam.sources.container import open_container
from repcam.sources.picture import MAX_PIXELS

_TRIAL_PACKETS = 100
_NO_TIMESTAMPS = 0x80  # AVFMT_NOTIMESTAMPS


class VideoError(InputError):
    """A file cannot serve as a clip."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = path, cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


def open_file(path: Path) -> InputContainer:
    if not path.is_file():
        raise VideoError(path, "is a folder, not a video" if path.is_dir() else "no such file")
    try:
        # The prefix keeps a colon in the name from being read as a protocol.
        return open_container(f"file:{path}", options={"protocol_whitelist": "file"})
    except av.FFmpegError as error:
        cause = error.strerror if isinstance(error, PermissionError) else "not a video, or cut short"
        raise VideoError(path, f"unreadable ({cause}); copy it again from the camera") from error


def main_track(path: Path, container: InputContainer) -> VideoStream:
    # FFmpeg would show cover art, and even a text file, as video.
    tracks = [track for track in container.streams.video if not track.disposition & Disposition.attached_pic]
    if not tracks or container.format.name == "tty":
        raise VideoError(path, "has no video in it")
    tracks = [track for track in tracks if track.codec_context is not None]
    if not tracks:
        raise VideoError(path, "uses a codec that cannot be decoded; export it again as H.264")
    track = _first_film(path, tracks) if len(tracks) > 1 else tracks[0]
    codec = track.codec_context
    if codec.width * codec.height > MAX_PIXELS:
        raise VideoError(path, f"is {codec.width}x{codec.height}, larger than 8K; scale it down")
    codec.thread_count = 1  # callers spread whole clips over the cores
    return track


def states_its_rate(container: InputContainer, track: VideoStream) -> bool:
    """FFmpeg makes up a rate of 25 for bare pictures in a row."""
    name = container.format.name
    if name in ("mjpeg", "mpjpeg") or name.endswith("_pipe"):
        return False
    return not container.format.flags & _NO_TIMESTAMPS or bool(track.codec_context.framerate)


def _first_film(path: Path, tracks: list[VideoStream]) -> VideoStream:
    """Headers do not reliably mark a track of thumbnails, but it has far fewer pictures than a film."""
    pictures: Counter[int] = Counter()
    with open_file(path) as trial, suppress(av.FFmpegError):
        for packet in islice(trial.demux([trial.streams[track.index] for track in tracks]), _TRIAL_PACKETS):
            pictures[packet.stream.index] += packet.size > 0
    return next(track for track in tracks if 3 * pictures[track.index] >= max(pictures.values(), default=0))
