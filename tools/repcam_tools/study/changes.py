"""What is done to a clip before it is tested: to its pictures, or only to what was measured in them."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from repcam.clip.spans import Work
from repcam.motion.moments import PAPER_PIXELS
from repcam.motion.trace import CENTROID_X, CENTROID_Y, VARIANCE_X, VARIANCE_Y, Trace
from repcam.recognition.windows import Window
from repcam.sources.frame import Frame
from repcam_tools import scenes


class Change(NamedTuple):
    kind: Literal["none", "bar", "sample", "zoom", "pan", "mirror", "angle", "scale", "slide", "half"]
    x: float = 0.0
    y: float = 0.0

    @property
    def footage(self) -> "Change":
        """The change to the pictures that it needs."""
        return PLAIN if self.kind in ("scale", "slide", "half") else self

    @property
    def is_sampled(self) -> bool:
        """Whether it costs so much that only a sample of the clips gets it."""
        return self.kind in ("sample", "zoom", "pan", "mirror", "angle")


PLAIN, BAR = Change("none"), Change("bar")
SAMPLE = Change("sample")
"""No change, on the clips that get the costly ones."""


def change_pictures(frames: list[Frame], change: Change, motion: scenes.MotionExtent) -> Iterable[Frame]:
    match change.kind:
        case "bar":
            return scenes.occlude(frames, motion)
        case "zoom":
            return scenes.zoom(frames, change.x, motion.centre)
        case "pan":  # in pixels a second, of a 320x240 picture
            scale = math.sqrt(frames[0].luma.size / PAPER_PIXELS)
            return scenes.drift(frames, change.x * scale, change.y * scale)
        case "mirror":
            return scenes.mirror(frames, horizontal=bool(change.x), vertical=bool(change.y))
    raise ValueError(f"{change.kind} is no change to pictures")


def change_measurements(trace: Trace, work: Work, change: Change) -> tuple[Trace, list[Window]]:
    """The trace, and the windows of it to classify. `scale` and `slide` change the moments alone."""
    windows = work.wholes or [Window(trace.times[0], trace.times[-1])]
    moments = trace.moments.copy()
    if change.kind == "scale":
        moments[..., [CENTROID_X, CENTROID_Y]] *= change.x
        moments[..., [VARIANCE_X, VARIANCE_Y]] *= change.x**2
    elif change.kind == "slide":  # in pixels a frame, of a 320x240 picture
        steps = np.arange(len(moments))[:, None, None] / math.sqrt(PAPER_PIXELS)
        moments[..., [CENTROID_X, CENTROID_Y]] += steps * (change.x, change.y)
    elif change.kind == "half":  # of the motion, beginning at this share of it
        start_s, length_s = windows[0].start_s, windows[-1].end_s - windows[0].start_s
        windows = [
            Window(start_s + change.x * length_s, start_s + (change.x + 0.5) * length_s, windows[0].box)
        ]
    return trace._replace(moments=moments), windows
