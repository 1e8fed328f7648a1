"""Turns a decoded picture into a `Frame`: upright, with square pixels and 8-bit luma."""

from fractions import Fraction

import av
import numpy as np
from av.video.reformatter import ColorRange

from repcam.sources.frame import Frame

MAX_PIXELS = 8192 * 4352
_PLANAR_8_BIT = {"yuv420p", "yuv422p", "yuv444p", "yuv410p", "yuv411p", "nv12", "nv21", "yuva420p"}
_PLANAR_FULL_RANGE = {"yuvj420p", "yuvj422p", "yuvj444p", "gray"}


def to_frame(picture: av.VideoFrame, t: float, *, colour: bool, aspect: Fraction | None = None) -> Frame:
    """`aspect` is a pixel's width over its height. Upright 8-bit YUV is not copied."""
    turns = round(picture.rotation / 90) % 4
    width = round(picture.width * aspect) if aspect and 0.25 <= aspect <= 4 else picture.width
    bgr = _upright(picture.to_ndarray(format="bgr24", width=width), turns) if colour else None

    layout = picture.format.name
    full_range = layout in _PLANAR_FULL_RANGE or picture.color_range == ColorRange.JPEG
    if width != picture.width or not (layout in _PLANAR_8_BIT or layout in _PLANAR_FULL_RANGE):
        picture = picture.reformat(
            format="gray", width=width, src_color_range=picture.color_range, dst_color_range=ColorRange.JPEG
        )
        full_range = True
    plane = picture.planes[0]
    luma = np.ndarray((plane.height, plane.width), np.uint8, memoryview(plane), 0, (plane.line_size, 1))
    return Frame(t, _upright(luma, turns), full_range, bgr)


def _upright(pixels: np.ndarray, turns: int) -> np.ndarray:
    return np.ascontiguousarray(np.rot90(pixels, turns)) if turns else pixels
