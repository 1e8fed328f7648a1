"""Frames in, events out, for one zone: the whole live path."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from repcam.bouts.asides import Asides
from repcam.bouts.grouping import Grouper
from repcam.bouts.inference import Inference
from repcam.bouts.labels import Explanation
from repcam.bouts.passing import Passing
from repcam.bouts.reporting import Reporter
from repcam.config.schema import WHOLE_PICTURE, ZoneConfig
from repcam.cycles.counter import Counter
from repcam.cycles.lattice import Lattice
from repcam.cycles.lessons import shown
from repcam.cycles.line.counter import LineCounter, ways
from repcam.cycles.memory import Memory
from repcam.cycles.parameters import PAUSE_CYCLES
from repcam.cycles.span import CycleCounter
from repcam.events import REPEATING, UNKNOWN, Cycle, Event, Reason, Status
from repcam.motion.trace import Sample
from repcam.motion.tracer import Tracer, view_of
from repcam.recognition.model import Model
from repcam.rect import WHOLE_FRAME, Rect
from repcam.sources.frame import Frame

Bouts = Grouper | Passing


def track_bouts(
    first: Sample,
    zone: ZoneConfig,
    model: Model | None,
    asides: Asides | None = None,
    memory: Memory | None = None,
) -> Bouts:
    """All that follows the trace."""
    digest, lessons = (model.digest, model.lessons) if model else (None, ())
    model, names = None if zone.only_counts else model, activities(zone, model)
    counter: CycleCounter
    if zone.line:
        counter = LineCounter(zone.line, names)
        if asides:
            asides.items_fill_line = counter.items_fill_line
    else:
        # A name vouches for ragged work, but nothing would for a rhythm that is reported as unknown.
        is_vouched = bool(model) and not zone.unknown
        view, memory = view_of(zone.rect), memory or Memory()
        lattice = Lattice(first.grid, zone.rect.within(view) or WHOLE_FRAME)
        memory.adopt(digest)
        memory.kept = [one for one in memory.kept if one.template.lattice.grid == first.grid]
        for lesson in lessons if not any(one.is_shown for one in memory.kept) else ():
            if kept := shown(lesson, lattice, view):
                memory.show(kept)
        cycles = Counter(lattice, first.since, memory, zone.cycle_s, is_vouched)
        counter = Reporter(cycles, first, model, names, PAUSE_CYCLES * (zone.cycle_s or 0), asides)
        if asides:
            asides.inspector = cycles.inspector
        if asides and zone.is_a_place:
            counter = Inference(counter, asides)
    grouper = Grouper(counter, zone.name, zone.min_cycles or 1, zone.max_pause_s)
    if model and any(activity.travels for activity in model.activities):
        return Passing(grouper, first, model, zone.name, names)
    return grouper


def activities(zone: ZoneConfig, model: Model | None) -> tuple[str, ...]:
    """All that a zone can report. One with a line or `cycle_s` only counts, and asks a bundle for no name."""
    if zone.only_counts or not model:
        return zone.activities or (ways(zone.line) if zone.line else (REPEATING,))
    return (zone.activities or model.classes) + (UNKNOWN,) * zone.unknown


class Pipeline:
    def __init__(
        self,
        model: Model | None,
        zone: ZoneConfig = WHOLE_PICTURE,
        ignore: Sequence[Rect] = (),
        memory: Memory | None = None,
    ) -> None:
        """`ignore` is in fractions of the whole frame."""
        self._model, self._zone, self.memory = model, zone, memory or Memory()
        self._tracer = Tracer(
            model.masks if model else (), bool(model and model.needs_colour), zone.rect, ignore, zone.line
        )
        self._bouts: Bouts | None = None
        self.asides = Asides()
        self.view = view_of(zone.rect)
        """The part of the frame that the samples' cells cover."""
        self.sample: Sample | None = None
        """The last frame's, lent until the next."""
        self._grid, self._t = (0, 0), 0.0
        self._timed = True

    def feed(self, frame: Frame) -> Sequence[Event]:
        sample = self.sample = self._tracer.feed(frame)
        if sample is None:
            return ()
        ended: Sequence[Event] = ()
        if sample.grid != self._grid or sample.t < self._t:  # another picture, or another clock
            ended = self._restart("camera_lost")
        if self._bouts is None:
            self._bouts = track_bouts(sample, self._zone, self._model, self.asides, self.memory)
        self._grid, self._t, self._timed = sample.grid, sample.t, frame.timed
        return self._told(self._bouts.feed(sample)) or ended

    def finish(self, reason: Reason) -> Sequence[Event]:
        """Ends a running bout. Feeding may go on."""
        if reason == "camera_lost" and self._bouts:
            return self._told(self._bouts.interrupt())
        return self._restart(reason)

    def skip(self) -> None:
        """The picture is about to jump, which is no motion."""
        self._tracer.skip()

    def cover(self, t: float) -> None:
        """The machine could not be seen at this time."""
        self.asides.covered = self.asides.covered[0] if self.asides.covered else t, t
        if self.asides.inspector:
            self.asides.inspector.gaps.add(t, t)

    def has_slipped(self, t: float) -> bool:
        """Whether the cycle under way has newly been seen to leave a step out, or to do one out of turn."""
        return bool(self.asides.inspector and self.asides.inspector.has_slipped(t))

    def forget(self) -> Sequence[Event]:
        """Ends a running bout, and begins again with no templates but the bundle's."""
        events = self._restart("changed")
        self.memory.kept.clear()
        return events

    def _restart(self, reason: Reason) -> Sequence[Event]:
        bouts, self._bouts = self._bouts, None
        return self._told(bouts.finish(reason)) if bouts else ()

    @property
    def status(self) -> Status:
        return self._bouts.status if self._bouts else Status()

    def explanations(self) -> list[Explanation]:
        """Of the last few rhythms, oldest first, whether they started a bout or not. Any thread may ask."""
        return [label.explanation() for label in self.asides.labels.copy()]

    def motion_mask(self) -> np.ndarray:
        """The last frame's moving pixels in the zone, at the size at which they are measured."""
        return self._tracer.mask

    def _told(self, events: Sequence[Event]) -> Sequence[Event]:
        """Without a frame rate there is no cadence."""
        if self._timed:
            return events
        return [event if isinstance(event, Cycle) else replace(event, cadence_hz=None) for event in events]
