"""Frames for the commands that use the camera for a moment while the daemon does not."""

import logging
from pathlib import Path

from repcam.config.schema import CameraConfig
from repcam.service import folders
from repcam.sources.address import Source
from repcam.sources.camera import CameraBusyError, Frames
from repcam.sources.live import read_camera

log = logging.getLogger(__name__)


class HeldByServiceError(CameraBusyError):
    """The camera is busy, and the service is running."""


def borrow_frames(source: Source, settings: CameraConfig, *, colour: bool) -> Frames:
    """A camera's frames or a file's, with times from 0."""
    if source.kind == "file":
        from repcam.sources.file import read_video

        yield from read_video(Path(source.address), colour=colour, fps=settings.file_fps, warn=log.warning)
        return
    try:
        yield from read_camera(source, settings, colour=colour)
    except CameraBusyError:
        if not folders.SERVICE_RUNTIME.exists():
            raise
        raise HeldByServiceError(
            "the repcam service holds the camera; run `sudo systemctl stop repcam`, and start it afterwards"
        ) from None
