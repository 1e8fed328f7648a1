"""Frames in, events out, for one zone: the whole live path."""

from collections.abc import Sequence

import numpy as np

from repcam.bouts.tracker import Tracker
from repcam.events import Event, Reason, Status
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

    def feed(self, frame: Frame) -> Sequence[Event]:
        sample = self._tracer.feed(frame)
        if sample is None:
            return ()
        ended: Sequence[Event] = ()
        if sample.grid != self._grid or sample.t < self._t:  # another picture, or another clock
            ended = self.finish("camera_lost")
        if self._tracker is None:
            self._tracker = Tracker(sample, self._model, self._zone)
        self._grid, self._t = sample.grid, sample.t
        return self._tracker.feed(sample) or ended

    def finish(self, reason: Reason) -> Sequence[Event]:
        """Ends a running bout and forgets the past. Feeding may go on."""
        tracker, self._tracker = self._tracker, None
        return tracker.finish(reason) if tracker else ()

    @property
    def status(self) -> Status:
        return self._tracker.status if self._tracker else Status()

    def motion_mask(self) -> np.ndarray:
        """The last frame's moving pixels in the zone, at the size at which they are measured."""
        return self._tracer.mask
