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
