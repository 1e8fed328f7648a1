"""A video file, read as one clip."""

from collections.abc import Iterator
from pathlib import Path

from repcam.clip.spans import SHORTEST_S
from repcam.motion.moments import MaskSetting
from repcam.motion.trace import Trace
from repcam.motion.tracer import trace_frames
from repcam.sources.file import VideoError, Warn, read_video
from repcam.sources.frame import Frame

_LONGEST_GAP_S = 120.0  # no bout outlasts it, so a longer one would only cost memory


class Video:
    def __init__(self, path: Path, *, fps: float | None = None, warn: Warn | None = None) -> None:
        """`fps` and `warn` are as for `read_video`."""
        self._path, self._fps, self._warn = path, fps, warn
        self.timed = True
        """Once it has been read: whether its times are real, or rest on an assumed frame rate."""

    def frames(self, colour: bool) -> Iterator[Frame]:
        """Recordings that were joined come at the size of the first, with long gaps shortened."""
        size, last_t, skipped_s = None, 0.0, 0.0
        for frame in read_video(self._path, colour=colour, fps=self._fps, warn=self._warn):
            skipped_s += max(frame.t - last_t - _LONGEST_GAP_S, 0.0)
            size, last_t, self.timed = size or frame.luma.shape[::-1], frame.t, frame.timed
            luma, bgr = frame.luma, frame.colour
            if luma.shape[::-1] != size:
                import cv2  # 15 MB, which few videos need

                luma = cv2.resize(luma, size, interpolation=cv2.INTER_AREA)
                bgr = None if bgr is None else cv2.resize(bgr, size, interpolation=cv2.INTER_AREA)
            yield frame._replace(t=frame.t - skipped_s, luma=luma, colour=bgr)

    def trace(self, masks: list[MaskSetting], colour: bool) -> Trace:
        trace = trace_frames(self.frames(colour), masks, colour)
        if trace.duration_s < SHORTEST_S:
            raise VideoError(
                self._path,
                f"too short ({trace.duration_s:.2f} s; at least {SHORTEST_S} s); film it for longer",
            )
        return trace


def trace_video(path: Path, masks: list[MaskSetting], colour: bool) -> Trace:
    """For training, which takes a clip whole and at its true speed, or not at all."""
    video = Video(path)
    trace = video.trace(masks, colour)
    if not video.timed:
        raise VideoError(
            path, "states no frame rate; give it one with `ffmpeg -r RATE -i FILE -c copy NEW.mkv`"
        )
    return trace
