"""Frames from a USB or other V4L2 camera."""

import os
import time

os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # it would write a warning at each retry
os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", "5")

import cv2

from repcam.config.schema import CameraConfig
from repcam.sources.camera import CameraBusyError, CameraError, Drops, Frames
from repcam.sources.frame import Frame


def read_v4l2(device: str, settings: CameraConfig, drops: Drops, *, colour: bool) -> Frames:
    _check_access(device)
    cv2.setNumThreads(1)  # waking a pool costs more than converting a small picture
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
    try:
        if not capture.isOpened():
            raise CameraBusyError(
                f"{device} is in use by another program, or is no camera; see `v4l2-ctl --list-devices`"
            )
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, settings.width)
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.width * 3 // 4)
        capture.set(cv2.CAP_PROP_FPS, settings.fps)
        capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        interval_s = 1 / max(capture.get(cv2.CAP_PROP_FPS), 1)
        height, width = (
            int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)),
            int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)),
        )
        previous, behind = None, 0
        while True:
            received, bgr = capture.read()
            if not received:
                raise CameraError(f"{device} sends no frames; check its cable and its power")
            if bgr.ndim == 2:  # OpenCV 4.11 hands over a BGR camera's buffer as one row of bytes
                bgr = bgr.reshape(height, -1)[:, : 3 * width].reshape(height, width, 3)
            t = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            # Webcams slow down in dim light, so a gap is ours only if we lately kept the camera waiting.
            if previous is not None and behind:
                drops.add_gap(t - previous, interval_s)
            previous, lent = t, time.monotonic()
            yield Frame(t, cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY), True, bgr if colour else None)
            behind = 3 if time.monotonic() - lent > interval_s else max(behind - 1, 0)
    except (cv2.error, ValueError) as error:
        raise CameraError(f"{device} sends frames that cannot be read; check its cable") from error
    finally:
        capture.release()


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
