"""What a source hands to the pipeline."""

from typing import NamedTuple

import numpy as np


class Frame(NamedTuple):
    """One upright picture. Its arrays may be a camera's own buffer: read them, and keep no view."""

    t: float
    """Seconds since the source began, by the source's own clock."""
    luma: np.ndarray
    """uint8 (row, column). Rows may be padded, but the pixels of a row are adjacent."""
    full_range: bool = True
    """Whether luma spans 0 to 255 rather than video's 16 to 235."""
    colour: np.ndarray | None = None
    """uint8 (row, column, BGR), present only when the source was asked for colour."""
    timed: bool = True
    """False if `t` rests on an assumed frame rate, so that no cadence can be told."""


class Rect(NamedTuple):
    """A rectangle in fractions of the frame, measured from its top left corner."""

    left: float = 0.0
    top: float = 0.0
    right: float = 1.0
    bottom: float = 1.0

    def slices(self, height: int, width: int) -> tuple[slice, slice]:
        """The rows and columns that it covers in a picture of this size: at least one of each."""
        top, left = min(round(self.top * height), height - 1), min(round(self.left * width), width - 1)
        return (
            slice(top, max(round(self.bottom * height), top + 1)),
            slice(left, max(round(self.right * width), left + 1)),
        )

    def within(self, outer: "Rect") -> "Rect | None":
        """The part of it that lies in `outer`, in fractions of `outer`."""
        width, height = outer.right - outer.left, outer.bottom - outer.top
        left, right = max((self.left - outer.left) / width, 0), min((self.right - outer.left) / width, 1)
        top, bottom = max((self.top - outer.top) / height, 0), min((self.bottom - outer.top) / height, 1)
        return Rect(left, top, right, bottom) if left < right and top < bottom else None


WHOLE_FRAME = Rect()
