"""Opens whichever live camera the settings name, and keeps its frames upright and fresh."""

import time
from contextlib import closing

import numpy as np

from repcam.config.schema import CameraConfig
from repcam.sources.address import Source
from repcam.sources.camera import CameraError, Drops, Frames
from repcam.sources.frame import Frame
from repcam.sources.pace import Lag, Timeline

MAX_LAG_S = 0.5


def read_camera(
    source: Source,
    settings: CameraConfig,
    *,
    colour: bool = False,
    drops: Drops | None = None,
    timeline: Timeline | None = None,
) -> Frames:
    """Pass the same `drops` and `timeline` to carry on counting across connections."""
    drops, timeline = drops or Drops(), timeline or Timeline()
    timeline.reconnect()
    lag, turns = Lag(MAX_LAG_S), -settings.rotate // 90 % 4
    with closing(_connect(source, settings, drops, colour)) as frames:
        for stamp, luma, full_range, bgr, _ in frames:
            now = time.monotonic()
            t = timeline.time_of(stamp, now)
            if lag.is_late(t, now):
                drops.count += 1
            elif turns:
                yield Frame(t, _turn(luma, turns), full_range, None if bgr is None else _turn(bgr, turns))
            else:
                yield Frame(t, luma, full_range, bgr)


def _connect(source: Source, settings: CameraConfig, drops: Drops, colour: bool) -> Frames:
    # Each adapter's library costs tens of megabytes, so only the one in use is loaded.
    if source.kind == "picamera":
        from repcam.sources.picamera import read_picamera

        return read_picamera(settings, drops, colour=colour)
    if source.kind == "v4l2":
        from repcam.sources.v4l2 import read_v4l2

        return read_v4l2(source.address, settings, drops, colour=colour)
    if settings.certificate_sha256 and not source.address.startswith(("rtsps:", "https:")):
        # Connecting anyway would send the password in the clear.
        raise CameraError(f"camera.certificate_sha256 is set, so `source` must begin with {source.kind}s://")
    if source.kind == "http":
        from repcam.sources.mjpeg import read_mjpeg

        return read_mjpeg(source.address, settings.certificate_sha256, drops, colour=colour)
    from repcam.sources.rtsp import read_rtsp

    return read_rtsp(source.address, settings.certificate_sha256, drops, colour=colour)


def _turn(pixels: np.ndarray, turns: int) -> np.ndarray:
    return np.ascontiguousarray(np.rot90(pixels, turns))
