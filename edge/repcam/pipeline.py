"""Frames in, events out, for one zone: the whole live path."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from repcam.bouts.tracker import Tracker
from repcam.events import Cycles, Event, Reason, Start, Status, Stop
from repcam.motion.tracer import Tracer
from repcam.recognition.model import Model
from repcam.sources.frame import WHOLE_FRAME, Frame, Rect


class Pipeline:
    def __init__(
        self,
        model: Model | None,
        *,
        zone: str = "all",
        region: Rect = WHOLE_FRAME,
        ignore: Sequence[Rect] = (),
    ) -> None:
        """`region` and `ignore` are in fractions of the whole frame."""
        self._model, self._zone = model, zone
        self._tracer = Tracer(
            model.masks if model else (), bool(model and model.needs_colour), region, ignore
        )
        self._tracker: Tracker | None = None
        self._grid, self._t = (0, 0), 0.0
        self._counted = 0
        self._timed = True

    def feed(self, frame: Frame) -> Sequence[Event]:
        sample = self._tracer.feed(frame)
        if sample is None:
            return ()
        ended: Sequence[Event] = ()
        if sample.grid != self._grid or sample.t < self._t:  # another picture, or another clock
            ended = self.finish("camera_lost")
        if self._tracker is None:
            self._tracker = Tracker(sample, self._model, self._zone)
        self._grid, self._t, self._timed = sample.grid, sample.t, frame.timed
        edges, status = self._tracker.feed(sample), self._tracker.status
        if not edges and status.count <= self._counted:
            return ended
        return self._told([*self._with_cycles(edges), *self._cycles_up_to(status)])

    def finish(self, reason: Reason) -> Sequence[Event]:
        """Ends a running bout and forgets the past. Feeding may go on."""
        tracker, self._tracker = self._tracker, None
        return self._told(list(self._with_cycles(tracker.finish(reason)))) if tracker else ()

    def _told(self, events: Sequence[Event]) -> Sequence[Event]:
        return events if self._timed else [replace(event, cadence_hz=None) for event in events]

    @property
    def status(self) -> Status:
        status = self._tracker.status if self._tracker else Status()
        return status if self._timed else status._replace(cadence_hz=None)

    def motion_mask(self) -> np.ndarray:
        """The last frame's moving pixels in the zone, at the size at which they are measured."""
        return self._tracer.mask

    def _with_cycles(self, edges: Sequence[Start | Stop]) -> Iterator[Event]:
        for edge in edges:
            if isinstance(edge, Stop):
                yield from self._cycles_up_to(edge)
            self._counted = 0
            yield edge

    def _cycles_up_to(self, bout: Status | Stop) -> Iterator[Cycles]:
        if (added := bout.count - self._counted) > 0:
            self._counted = bout.count
            yield Cycles(bout.activity, self._zone, self._t, added, bout.duration_s, bout.cadence_hz)
