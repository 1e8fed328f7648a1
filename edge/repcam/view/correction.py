"""Shifts the frames of a knocked camera back, so that zones, lines and templates all stay as they are."""

import numpy as np
from numba import types

from repcam.kernels import for_any_plane, frame_kernel
from repcam.motion.lanes import copy, span
from repcam.sources.frame import Frame
from repcam.view.pose import UNMOVED, Pose

_SHORTEST_RUN = 16  # pixels


class Corrector:
    def __init__(self) -> None:
        self._buffers: dict[int, np.ndarray] = {}
        self._last: tuple[Pose, Frame] | None = None

    def __call__(self, frame: Frame, pose: Pose) -> Frame:
        """It is lent until the next call. What has left the picture is black."""
        if pose == UNMOVED:
            return frame
        if not self._last or (self._last[0], self._last[1].t) != (pose, frame.t):  # the page asks again
            colour = None if frame.colour is None else self._moved(frame.colour, pose)
            self._last = pose, frame._replace(luma=self._moved(frame.luma, pose), colour=colour)
        return self._last[1]

    def _moved(self, pixels: np.ndarray, pose: Pose) -> np.ndarray:
        height, width = pixels.shape[:2]
        if (out := self._buffers.get(pixels.ndim)) is None or out.shape != pixels.shape:
            out = self._buffers[pixels.ndim] = np.zeros_like(pixels, order="C")
        run = max(int(1 / (abs(pose.zoom) + abs(pose.roll) + 1 / width)), _SHORTEST_RUN)
        _shift_runs(
            pixels.reshape(height, -1), pose.terms(width / height), width, run, out.reshape(height, -1)
        )
        return out


@for_any_plane(types.UniTuple(types.float64, 6), types.intp, types.intp, types.uint8[:, ::1])
@frame_kernel
def _shift_runs(source: np.ndarray, terms: tuple[float, ...], width: int, run: int, out: np.ndarray) -> None:
    """Each run of a row moves as one, by whole pixels. That is a plain copy, and blurs nothing."""
    (a, b, c, d, e, f), height, depth = terms, len(source), source.shape[1] // width
    for row in range(height):
        span(out, row, 0, depth * width)[:] = 0
        for left in range(0, width, run):
            right = min(left + run, width)
            x, y = (left + right) / (2 * width), (row + 0.5) / height
            shift, origin = round((a * x + b * y + c - x) * width), round((d * x + e * y + f) * height - 0.5)
            first, last = max(left, -shift), min(right, width - shift)
            if 0 <= origin < height and first < last:
                length = depth * (last - first)
                copy(
                    span(source, origin, depth * (first + shift), length),
                    span(out, row, depth * first, length),
                )
