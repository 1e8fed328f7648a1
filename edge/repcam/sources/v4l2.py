"""Frames from a USB or other V4L2 camera."""

import logging
import os
import time
from contextlib import suppress
from typing import NamedTuple

os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # it would write a warning at each retry
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "5")

import cv2
import numpy as np

from repcam.config.schema import CameraConfig
from repcam.sources.camera import STALL_S, CameraBusyError, CameraError, Drops, Frames
from repcam.sources.frame import Frame

_MJPEG, _JPEG = (int.from_bytes(name, "little") for name in (b"MJPG", b"JPEG"))
_NEARLY = 0.95  # of a frame rate, so that 29.97 passes for 30
_MAX_BAD_FRAMES = 60  # in a row: an unplugged camera fails at once, and must not be asked without end

log = logging.getLogger(__name__)


class _Mode(NamedTuple):
    fourcc: int
    width: int
    height: int
    fps: float


def read_v4l2(device: str, settings: CameraConfig, drops: Drops, *, colour: bool) -> Frames:
    _check_access(device)
    cv2.setNumThreads(1)  # waking a pool costs more than converting a small picture
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
    try:
        if not capture.isOpened():
            raise CameraBusyError(
                f"{device} is in use by another program, or is no camera; see `v4l2-ctl --list-devices`"
            )
        mode = _negotiate(capture, settings)
        # A driver that states no rate gives 0 or -1.
        if mode.width != settings.width or (
            mode.fps > 0 and not _NEARLY < mode.fps / settings.fps < 1 / _NEARLY
        ):
            log.warning(
                "%s gives %dx%d at %.3g frames a second, not %d wide at %g; "
                "see `v4l2-ctl --list-formats-ext`",
                *(device, mode.width, mode.height, mode.fps, settings.width, settings.fps),
            )
        interval_s = 1 / max(mode.fps, 1)
        previous, behind = None, 0
        for frame in _sound_frames(capture, mode, colour):
            # Webcams slow down in dim light, so a gap is ours only if we lately kept the camera waiting.
            if previous is not None and behind:
                drops.add_gap(frame.t - previous, interval_s)
            previous, lent = frame.t, time.monotonic()
            yield frame
            behind = 3 if time.monotonic() - lent > interval_s else max(behind - 1, 0)
        raise CameraError(f"{device} sends no frames that can be read; check its cable and its power")
    finally:
        capture.release()


def _negotiate(capture: cv2.VideoCapture, settings: CameraConfig) -> _Mode:
    """Plain pixels need no decoding, but over USB many webcams reach their full rate only with MJPEG."""
    capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
    plain = _request(capture, settings)
    if not 0 < plain.fps < _NEARLY * settings.fps or not capture.set(cv2.CAP_PROP_FOURCC, _MJPEG):
        return plain
    if (compressed := _request(capture, settings)).fps > plain.fps:
        return compressed
    capture.set(cv2.CAP_PROP_FOURCC, plain.fourcc)
    return _request(capture, settings)


def _request(capture: cv2.VideoCapture, settings: CameraConfig) -> _Mode:
    """The driver grants the nearest that it has."""
    capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
    capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.width * 3 // 4)
    capture.set(cv2.CAP_PROP_FPS, settings.fps)
    return _Mode(
        int(capture.get(cv2.CAP_PROP_FOURCC)),
        int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)),
        int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)),
        capture.get(cv2.CAP_PROP_FPS),
    )


def _sound_frames(capture: cv2.VideoCapture, mode: _Mode, colour: bool) -> Frames:
    """Passes over bad frames, and ends when there are only those."""
    jpeg = None
    if mode.fourcc in (_MJPEG, _JPEG):
        from repcam.sources.jpeg import JpegDecoder

        jpeg = JpegDecoder(colour=colour)
        capture.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # OpenCV then hands over the camera's bytes
    bad, first_bad_at = 0, 0.0
    while not bad or (bad < _MAX_BAD_FRAMES and time.monotonic() - first_bad_at < STALL_S):
        frame, asked_at = None, time.monotonic()
        with suppress(cv2.error, ValueError):
            received, data = capture.read()
            if received:
                t = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                frame = jpeg.decode(data.tobytes(), t) if jpeg else _from_bgr(data, t, mode, colour)
        if frame is None:
            bad, first_bad_at = bad + 1, first_bad_at if bad else asked_at
        else:
            bad = 0
            yield frame


def _from_bgr(bgr: np.ndarray, t: float, mode: _Mode, colour: bool) -> Frame:
    if bgr.ndim == 2:  # OpenCV 4.11 hands over a BGR camera's buffer as one row of bytes
        bgr = bgr.reshape(mode.height, -1)[:, : 3 * mode.width].reshape(mode.height, mode.width, 3)
    return Frame(t, cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), True, bgr if colour else None)


def _check_access(device: str) -> None:
    """OpenCV gives no reason when it cannot open a device."""
    try:
        os.close(os.open(device, os.O_RDWR | os.O_NONBLOCK))
    except PermissionError:
        raise CameraError(f"{device} may not be opened; add this user to the group `video`") from None
    except OSError as error:
        raise CameraError(
            f"{device}: {error.strerror}; plug it in, or see `v4l2-ctl --list-devices`"
        ) from None
