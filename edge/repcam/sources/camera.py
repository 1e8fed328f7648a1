"""What every live camera offers, and how it fails."""

from collections.abc import Generator
from dataclasses import dataclass

from repcam.errors import RepcamError
from repcam.sources.frame import Frame

STALL_S = 2.0
"""A camera that gives no frame for this long is lost."""
OPEN_S = 5.0
"""A network camera has this long to answer."""

Frames = Generator[Frame, None, None]
"""Opens the camera at the first `next`, and closes it with the generator. It ends only by raising
`CameraError`. A frame is lent until the following `next`."""


class CameraError(RepcamError):
    """The camera gives no frames. The message says why and what to do, and never holds its password."""


class CameraBusyError(CameraError):
    """Another program has the camera."""


class CameraLoginError(CameraError):
    """It refuses the password, and would lock this device out if that were tried again and again."""

    def __init__(self, camera: str) -> None:
        super().__init__(f"{camera} refuses the user name or password; correct them in `source`")


@dataclass(slots=True)
class Drops:
    """Counts the frames that were thrown away because this device was too slow for them."""

    count: int = 0

    def add_gap(self, gap_s: float, interval_s: float) -> None:
        if gap_s > 1.5 * interval_s:
            self.count += round(gap_s / interval_s) - 1
