"""Frames in, events out, for one zone: the whole live path."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from repcam.bouts.grouping import Grouper
from repcam.bouts.tracker import Tracker
from repcam.config.schema import WHOLE_PICTURE, ZoneConfig
from repcam.cycles.alignment.aligner import Aligner
from repcam.cycles.line.counter import LineCounter, ways
from repcam.events import REPEATING, Cycle, Event, Reason, Status
from repcam.motion.trace import Sample
from repcam.motion.tracer import Tracer
from repcam.recognition.model import Model
from repcam.sources.frame import Frame, Rect

_LINE_PAUSE_S = 10.0


def track_bouts(first: Sample, zone: ZoneConfig, model: Model | None) -> Tracker | Grouper:
    """All that follows the trace."""
    min_cycles = zone.min_cycles or 1
    if zone.line:
        return Grouper(LineCounter(zone.line), zone.name, 0, min_cycles, zone.max_pause_s or _LINE_PAUSE_S)
    if zone.cycle_s:
        return Grouper(Aligner(first, zone.cycle_s), zone.name, zone.cycle_s, min_cycles, zone.max_pause_s)
    return Tracker(first, model, zone.name)


def activities(zone: ZoneConfig, model: Model | None) -> tuple[str, ...]:
    """All that a zone can report. One with a line or `cycle_s` only counts, and asks a bundle for no name."""
    if zone.line:
        return ways(zone.line)
    return model.classes if model and not zone.cycle_s else (REPEATING,)


class Pipeline:
    def __init__(
        self, model: Model | None, zone: ZoneConfig = WHOLE_PICTURE, ignore: Sequence[Rect] = ()
    ) -> None:
        """`ignore` is in fractions of the whole frame."""
        self._model, self._zone = model, zone
        self._tracer = Tracer(
            model.masks if model else (), bool(model and model.needs_colour), zone.rect, ignore, zone.line
        )
        self._bouts: Tracker | Grouper | None = None
        self._grid, self._t = (0, 0), 0.0
        self._timed = True

    def feed(self, frame: Frame) -> Sequence[Event]:
        sample = self._tracer.feed(frame)
        if sample is None:
            return ()
        ended: Sequence[Event] = ()
        if sample.grid != self._grid or sample.t < self._t:  # another picture, or another clock
            ended = self._restart("camera_lost")
        if self._bouts is None:
            self._bouts = track_bouts(sample, self._zone, self._model)
        self._grid, self._t, self._timed = sample.grid, sample.t, frame.timed
        return self._told(self._bouts.feed(sample)) or ended

    def finish(self, reason: Reason) -> Sequence[Event]:
        """Ends a running bout. Feeding may go on."""
        if reason == "camera_lost" and isinstance(self._bouts, Grouper):
            return self._told(self._bouts.interrupt())
        return self._restart(reason)

    def _restart(self, reason: Reason) -> Sequence[Event]:
        bouts, self._bouts = self._bouts, None
        return self._told(bouts.finish(reason)) if bouts else ()

    @property
    def status(self) -> Status:
        return self._bouts.status if self._bouts else Status()

    def motion_mask(self) -> np.ndarray:
        """The last frame's moving pixels in the zone, at the size at which they are measured."""
        return self._tracer.mask

    def _told(self, events: Sequence[Event]) -> Sequence[Event]:
        """Without a frame rate there is no cadence."""
        if self._timed:
            return events
        return [event if isinstance(event, Cycle) else replace(event, cadence_hz=None) for event in events]
