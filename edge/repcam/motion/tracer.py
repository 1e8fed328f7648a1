"""Turns frames into the samples of a trace, the same way for training and for live recognition."""

from collections.abc import Iterable, Sequence

import numpy as np

from repcam.motion.cells import CellMeter
from repcam.motion.moments import MaskSetting, MomentMeter
from repcam.motion.strip import Line, StripMeter
from repcam.motion.trace import MOMENT_COLUMNS, Sample, Trace, collect
from repcam.rect import WHOLE_FRAME, Rect
from repcam.sources.frame import Frame

_FRAME_S = 1 / 31  # the pace at which frames are looked at; a faster camera's others are skipped
_EARLY_S = 0.012  # how far a frame may be ahead of that pace
_LONGEST_GAP_S = 1.0  # across a longer one, two pictures no longer show one motion
_CONTEXT = 0.15  # of the frame
_REPEAT_S = 0.15  # for this long, a sudden standstill is taken for repeated frames
_REPEAT_SHARE = 0.1


def view_of(region: Rect) -> Rect:
    """What a zone's cells cover. Camera shake is told from motion by the surroundings, so it has some."""
    left, top, right, bottom = region
    return Rect(
        max(left - _CONTEXT, 0), max(top - _CONTEXT, 0), min(right + _CONTEXT, 1), min(bottom + _CONTEXT, 1)
    )


class Tracer:
    def __init__(
        self,
        masks: Sequence[MaskSetting] = (),
        colour: bool = False,
        region: Rect = WHOLE_FRAME,
        ignore: Sequence[Rect] = (),
        line: Line | None = None,
    ) -> None:
        """`masks` and `colour` set the `moments` channel. `ignore` is in fractions of the whole frame."""
        self._masks, self._colour, self._region = masks, colour, region
        self._ignore, self._strips = ignore, StripMeter(line) if line else None
        self._view, (left, top, right, bottom) = view_of(region), region
        self._outside = [Rect(0, 0, left, 1), Rect(right, 0, 1, 1), Rect(0, 0, 1, top), Rect(0, bottom, 1, 1)]
        self._no_moments = np.zeros((0, MOMENT_COLUMNS), np.float32)
        self._shape: tuple[int, ...] = ()
        self._due_s = self._last_s = -np.inf
        self._last_cells = 0

    def feed(self, frame: Frame) -> Sample | None:
        """The motion up to this frame, lent until the next call; None if it is the first or is skipped."""
        t = frame.t
        if self._last_s <= t < self._due_s - _EARLY_S:
            return None
        self._due_s = min(max(self._due_s, t - _EARLY_S), t + _EARLY_S) + _FRAME_S
        resized = frame.luma.shape != self._shape
        if resized:
            self._fit(frame.luma.shape)
        since = self._last_s
        broken = resized or not 0 < t - since <= _LONGEST_GAP_S
        if broken:
            self._cells.forget()
        cells = self._cells.measure(frame.luma[self._view_crop], frame.full_range)
        moments, strip = self._no_moments, self._strips.feed(frame) if self._strips else None
        if self._masks:
            colour = None if frame.colour is None else frame.colour[self._crop]
            moments = self._moments.measure(Frame(t, frame.luma[self._crop], frame.full_range, colour))
        if len(cells) < _REPEAT_SHARE * self._last_cells and t - since < _REPEAT_S and not broken:
            return Sample(since, since, self._cells.grid, cells[:0], moments, strip)
        self._last_s, self._last_cells = t, len(cells)
        if since == -np.inf:
            return None
        return Sample(min(since, t), t, self._cells.grid, cells, moments * 0 if broken else moments, strip)

    def skip(self) -> None:
        """The next frame is not to be compared with the last."""
        if self._shape:
            self._cells.forget()
        if self._strips:
            self._strips.has_jumped = True

    @property
    def mask(self) -> np.ndarray:
        """The last frame's moving pixels, at the size at which they are measured."""
        if not self._shape:
            return np.zeros((1, 1), bool)
        mask = self._cells.mask
        return mask[(self._region.within(self._view) or WHOLE_FRAME).slices(*mask.shape)]

    def _fit(self, shape: tuple[int, ...]) -> None:
        self._shape, self._crop, self._view_crop = (
            shape,
            self._region.slices(*shape),
            self._view.slices(*shape),
        )
        self._cells = CellMeter(*_size(self._view_crop), _inside(self._view, [*self._ignore, *self._outside]))
        if self._masks:
            ignore = _inside(self._region, self._ignore)
            self._moments = MomentMeter(*_size(self._crop), self._masks, self._colour, ignore)


def _size(crop: tuple[slice, slice]) -> tuple[int, int]:
    return crop[0].stop - crop[0].start, crop[1].stop - crop[1].start


def _inside(outer: Rect, areas: Sequence[Rect]) -> list[Rect]:
    return [part for area in areas if (part := area.within(outer))]


def trace_frames(frames: Iterable[Frame], masks: Sequence[MaskSetting] = (), colour: bool = False) -> Trace:
    return collect(filter(None, map(Tracer(masks, colour).feed, frames)))
