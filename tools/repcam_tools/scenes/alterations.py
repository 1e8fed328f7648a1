"""Changes of framing and timing, for testing invariance. Places are fractions of the frame, x then y."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import cv2
import numpy as np

from repcam.sources.frame import Frame
from repcam_tools.scenes.camera import warp

_SEARCH_SIDE_PX = 120
_CHANGE_LEVELS = 15  # clear of sensor and codec noise
_STRAY_SHARE = 0.025  # of the motion, left out at each end of its extent


class MotionExtent(NamedTuple):
    centre: tuple[float, float]
    size: tuple[float, float]
    horizontal: bool
    """Whether what moves goes further across than up and down."""


def peek(frames: Iterable[Frame]) -> tuple[Frame | None, Iterator[Frame]]:
    """The first frame, if any, and all the frames including it."""
    rest = iter(frames)
    first = next(rest, None)
    return first, rest if first is None else chain([first], rest)


def repaint(frames: Iterable[Frame], change: Callable[[np.ndarray, float], np.ndarray]) -> Iterator[Frame]:
    """Applies `change(pixels, seconds since the first frame)` to luma and colour. It returns a new array."""
    start_s = None
    for frame in frames:
        start_s = frame.t if start_s is None else start_s
        colour = None if frame.colour is None else change(frame.colour, frame.t - start_s)
        yield frame._replace(luma=change(frame.luma, frame.t - start_s), colour=colour)


def copied(frame: Frame, t: float) -> Frame:
    """The same picture in arrays of its own, at another time."""
    return Frame(
        t, frame.luma.copy(), frame.full_range, None if frame.colour is None else frame.colour.copy()
    )


def mirror(frames: Iterable[Frame], *, horizontal: bool = True, vertical: bool = False) -> Iterator[Frame]:
    """`horizontal` swaps left and right, and `vertical` top and bottom."""
    code = -1 if horizontal and vertical else int(horizontal)
    return repaint(
        frames, lambda pixels, t: cv2.flip(pixels, code) if horizontal or vertical else pixels.copy()
    )


def zoom(frames: Iterable[Frame], factor: float, centre: tuple[float, float] = (0.5, 0.5)) -> Iterator[Frame]:
    """At the same frame size, with `centre` staying where it is."""

    def place(width: int, height: int, t: float) -> tuple[float, float]:
        return (1 - factor) * (centre[0] - 0.5) * width, (1 - factor) * (centre[1] - 0.5) * height

    return _reframe(frames, place, factor)


def rescale(frames: Iterable[Frame], factor: float) -> Iterator[Frame]:
    """The whole frame at another size."""
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
    return repaint(
        frames, lambda pixels, t: cv2.resize(pixels, None, fx=factor, fy=factor, interpolation=method)
    )


def shift(frames: Iterable[Frame], right_px: float, down_px: float = 0.0) -> Iterator[Frame]:
    return _reframe(frames, lambda width, height, t: (right_px, down_px))


def drift(frames: Iterable[Frame], right_px_per_s: float, down_px_per_s: float = 0.0) -> Iterator[Frame]:
    return _reframe(frames, lambda width, height, t: (right_px_per_s * t, down_px_per_s * t))


def start_later(frames: Iterable[Frame], seconds: float) -> Iterator[Frame]:
    """Without the first `seconds`, and with the clock starting at 0 again."""
    first, frames = peek(frames)
    origin_s = None
    for frame in frames:
        if first and frame.t - first.t >= seconds - 1e-6:
            origin_s = frame.t if origin_s is None else origin_s
            yield copied(frame, frame.t - origin_s)


def resample(frames: Iterable[Frame], fps: float) -> Iterator[Frame]:
    """At another frame rate: the nearest frame when that is lower, a blend of two when it is higher."""
    before, start_s, index = None, 0.0, 0
    for after in frames:
        if before is None:
            start_s, index = after.t, 1
            yield copied(after, after.t)
        while before and (t := start_s + index / fps) <= after.t + 1e-6:
            gap_s, index = after.t - before.t, index + 1
            share = min((t - before.t) / gap_s, 1)
            if gap_s * fps < 1.01:
                yield copied(after if share > 0.5 else before, t)
                continue
            colour = None
            if before.colour is not None and after.colour is not None:
                colour = cv2.addWeighted(before.colour, 1 - share, after.colour, share, 0)
            yield Frame(
                t, cv2.addWeighted(before.luma, 1 - share, after.luma, share, 0), after.full_range, colour
            )
        before = copied(after, after.t)


def find_motion(frames: Iterable[Frame]) -> MotionExtent:
    """Where a clip's motion lies. A clip with none gives the whole frame."""
    before, heat, travel_px = None, None, np.zeros(2)
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    for frame in frames:
        scale = _SEARCH_SIDE_PX / min(frame.luma.shape)
        luma = cv2.resize(frame.luma, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        if before is not None:
            changed = cv2.absdiff(luma, before) > _CHANGE_LEVELS
            heat = changed.astype(np.int32) if heat is None else heat + changed
            travel_px += abs(flow.calc(before, luma, np.empty(0, np.float32))[changed]).sum(axis=0)
        before = luma
    if heat is None or not heat.any():
        return MotionExtent((0.5, 0.5), (1.0, 1.0), True)
    (left, right), (top, bottom) = _span(heat.sum(axis=0)), _span(heat.sum(axis=1))
    centre = (left + right) / 2, (top + bottom) / 2
    return MotionExtent(centre, (right - left, bottom - top), bool(travel_px[0] >= travel_px[1]))


def occlude(frames: Iterable[Frame], motion: MotionExtent, width: float = 0.2) -> Iterator[Frame]:
    """Behind a bar across the middle of `motion`, square to its direction and `width` of its extent."""
    axis = 0 if motion.horizontal else 1
    middle, half = motion.centre[axis], width * motion.size[axis] / 2

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        pixels = pixels.copy()
        lines = pixels.swapaxes(0, 1) if motion.horizontal else pixels
        lines[max(round((middle - half) * len(lines)), 0) : math.ceil((middle + half) * len(lines))] = 40
        return pixels

    return repaint(frames, change)


def _span(profile: np.ndarray) -> tuple[float, float]:
    first, last = np.searchsorted(np.cumsum(profile) / profile.sum(), (_STRAY_SHARE, 1 - _STRAY_SHARE))
    return int(first) / len(profile), int(last + 1) / len(profile)


def _reframe(
    frames: Iterable[Frame], place: Callable[[int, int, float], tuple[float, float]], scale: float = 1.0
) -> Iterator[Frame]:
    """What is uncovered shows the first frame's edges, so a subject at the edge leaves no moving streak."""
    if scale <= 0:
        raise ValueError(f"a zoom factor must be above 0, not {scale}")
    surrounds: dict[int, np.ndarray] = {}

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        height, width = pixels.shape[:2]
        if scale < 1:  # a lens averages what it shrinks
            pixels = cv2.GaussianBlur(pixels, (0, 0), 0.35 / scale)
        padded = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        surround = surrounds.setdefault(pixels.ndim, padded)
        surround[1:-1, 1:-1] = pixels
        return warp(surround, *place(width, height, t), scale=scale)[1:-1, 1:-1].copy()

    return repaint(frames, change)
