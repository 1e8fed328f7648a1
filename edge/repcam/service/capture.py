"""The thread that reads the source, and opens a lost camera again until it returns."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple, Protocol

from repcam.config.schema import CameraConfig
from repcam.sources.address import Source
from repcam.sources.camera import CameraError, CameraLoginError, Drops, Frames
from repcam.sources.frame import Frame
from repcam.sources.live import read_camera
from repcam.sources.pace import Timeline
from repcam.system.backoff import Backoff

STUCK_S = 60.0
_CLOSE_S = 3.0
_LOGINS, _LOCKED_OUT_S = 2, 900.0  # cameras lock an address after about five refusals in half an hour

log = logging.getLogger(__name__)


class Feed(NamedTuple):
    """What to read, and how."""

    source: Source
    settings: CameraConfig
    colour: bool


class Receiver(Protocol):
    """Called from the capture thread, so that a frame is neither copied nor queued."""

    def on_frame(self, feed: Feed, frame: Frame) -> None: ...
    def on_camera_error(self, feed: Feed, error: CameraError) -> None: ...
    def on_end(self, error: Exception | None) -> None: ...


class Capture:
    def __init__(self, feed: Feed, receiver: Receiver, drops: Drops) -> None:
        self._feed: Feed | None = feed
        self._receiver, self._drops, self._timeline = receiver, drops, Timeline()
        self._backoff = Backoff()
        self._progress_at = time.monotonic()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        self._thread.start()

    def switch(self, feed: Feed | None) -> None:
        self._feed = feed
        self._backoff.skip_wait()

    def is_stuck(self, now: float) -> bool:
        """A driver can block for good inside the kernel, and only the end of the process frees it."""
        return now - self._progress_at > STUCK_S

    def close(self) -> bool:
        """Whether the camera let go in time."""
        self.switch(None)
        self._thread.join(_CLOSE_S)
        return not self._thread.is_alive()

    def _run(self) -> None:
        try:
            if self._feed and self._feed.source.kind == "file":
                self._pump(self._feed, _read_file)
            else:
                self._keep_reading()
        except Exception as error:
            self._receiver.on_end(error)
        else:
            self._receiver.on_end(None)

    def _keep_reading(self) -> None:
        refusals: Counter[Feed] = Counter()
        for _ in self._backoff.attempts():
            if (feed := self._feed) is None:
                return
            self._progress_at = time.monotonic()
            try:
                self._pump(feed, self._read_camera)
            except CameraError as error:
                refusals = Counter({feed: refusals[feed] + 1} if isinstance(error, CameraLoginError) else {})
                if refusals[feed] < _LOGINS:
                    self._receiver.on_camera_error(feed, error)
                    continue
                wait = f"it is tried every {_LOCKED_OUT_S / 60:g} minutes, so that it locks no one out"
                self._receiver.on_camera_error(feed, CameraError(f"{error}; {wait}"))
                self._progress_at = time.monotonic() + _LOCKED_OUT_S
                self._backoff.wait(_LOCKED_OUT_S)

    def _pump(self, feed: Feed, read: Callable[[Feed], Frames]) -> None:
        with closing(read(feed)) as frames:
            for frame in frames:
                if self._feed is not feed:
                    return
                self._progress_at = time.monotonic()
                self._receiver.on_frame(feed, frame)

    def _read_camera(self, feed: Feed) -> Frames:
        return read_camera(
            feed.source, feed.settings, colour=feed.colour, drops=self._drops, timeline=self._timeline
        )


def _read_file(feed: Feed) -> Frames:
    from repcam.sources.file import ASSUMED_FPS, read_video

    path = Path(feed.source.address)
    for frame in read_video(path, colour=feed.colour, fps=feed.settings.file_fps, warn=log.warning):
        if frame.t == 0 and not frame.timed:
            log.warning(
                "%s: states no frame rate, so cadence is unknown and times assume %d; set camera.file_fps",
                *(path, ASSUMED_FPS),
            )
        yield frame
