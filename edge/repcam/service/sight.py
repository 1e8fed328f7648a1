"""Whether the zones' machines can be seen: one lookout, and for each zone a cover that is told its work."""

import math
from collections.abc import Collection

import numpy as np

from repcam.config.schema import Config, ZoneConfig
from repcam.cycles.template import Template
from repcam.events import Cycle, Uncounted
from repcam.pipeline import Pipeline
from repcam.rect import Rect
from repcam.service.zones import Zones
from repcam.sources.frame import Frame
from repcam.view.cover import Cover
from repcam.view.lookout import Lookout
from repcam.view.mount import Bearings
from repcam.view.screen import Screen

_BY_THE_LINE = 0.1  # of the picture
_NOTED_S = 5.0  # a shorter hidden spell is not worth a write to the card


class Sights:
    def __init__(self, zones: Zones) -> None:
        self.lookout, self._zones, self._sights = Lookout(), zones, dict[str, _Sight]()

    @property
    def bearings(self) -> Bearings:
        return self.lookout.mount.bearings

    @property
    def is_moved(self) -> bool:
        return self.bearings.is_moved

    def recall(self, bearings: Bearings) -> None:
        """What an earlier run has left, before the zones are configured."""
        self.lookout.mount.bearings = bearings

    def configure(self, config: Config) -> None:
        """A zone that stays where it is keeps its cover, whatever its name."""
        old = {(one.zone.rect, one.zone.line): one for one in self._sights.values()}
        self._sights = {
            zone.name: old.pop((zone.rect, zone.line), _Sight(zone, self.bearings.hidden))
            for zone in config.zones
        }
        self.lookout.mount.watch(config.places)

    def look(self, frame: Frame) -> bool:
        """Whether a look was due."""
        if not self.lookout.look(frame):
            return False
        for name, _, pipeline in self._zones if not self.is_moved else ():
            self._sights[name].look(frame.t, self.lookout, pipeline)
        self.bearings.hidden = [one.area for one in self._sights.values() if one.stays_hidden(frame.t)]
        return True

    def add(self, work: Cycle | Uncounted) -> None:
        for name, _, pipeline in self._zones:
            if name == work.zone and name in self._sights:
                self._sights[name].add(work, pipeline)

    def hidden(self) -> dict[str, float]:
        """Since when, by the zone's name."""
        return {name: t for name, one in self._sights.items() if (t := one.hidden_t) is not None}

    def accept(self, zone: str, *, anew: bool) -> None:
        """Takes the present view `anew`, or else takes one hidden zone or all to be in plain sight."""
        for name in self._sights if anew else [one for one in self.hidden() if zone in ("", one)]:
            self._sights[name] = _Sight(self._sights[name].zone)
        if anew:
            self.lookout.mount.accept()


class _Sight:
    def __init__(self, zone: ZoneConfig, hidden: Collection[Rect] = ()) -> None:
        """`hidden` are the areas that were so when repcam last stopped."""
        self.zone, self.cover = zone, Cover(zone.rect, is_belt=bool(zone.line))
        self.area = Rect(*zone.line) if zone.line else zone.rect
        self._was_hidden = self.area in hidden
        self._screen: Screen | None = None
        self._template: Template | None = None
        self._inferred_t = math.inf  # the next cycle that is seen has taken since then
        self._place = np.zeros(self.cover.centres.shape[1])
        if zone.line:
            points = np.linspace(zone.line[1::-1], zone.line[:1:-1], 16)[..., None]
            apart = np.linalg.norm(points - self.cover.centres, axis=1).min(axis=0)
            self._place = (1 - apart / _BY_THE_LINE).clip(0)

    @property
    def hidden_t(self) -> float | None:
        return self._screen.hidden_t if self._screen else self.cover.hidden_t

    def stays_hidden(self, t: float) -> bool:
        since_t = self.hidden_t
        return self._was_hidden or (since_t is not None and (bool(self._screen) or t - since_t > _NOTED_S))

    def look(self, t: float, lookout: Lookout, pipeline: Pipeline) -> None:
        if self._was_hidden:
            if pipeline.memory.kept:
                self._locate(pipeline.memory.kept[-1].template, pipeline.view)
            self._was_hidden, self._screen = False, Screen(t, lookout.tiles[self.cover.tiles], self._place)
        if self._screen:
            self._screen.look(t, lookout.tiles[self.cover.tiles])
        if pipeline.asides.items_fill_line():  # nothing tells a cover from one of them
            self.cover.hidden_t = None
        elif not self._screen or self._screen.hidden_t is None:
            self.cover.look(t, lookout)
        if lookout.has_shifted:
            pipeline.skip()
        if self.cover.covered_t == t:
            pipeline.cover(t)

    def add(self, cycle: Cycle | Uncounted, pipeline: Pipeline) -> None:
        if isinstance(cycle, Cycle) and cycle.inferred:
            self._inferred_t = min(self._inferred_t, cycle.began_t)
            return
        kept = (one.template for one in pipeline.memory.kept if one.number == cycle.template)
        if (template := next(kept, self._template)) and template is not self._template:
            self._locate(template, pipeline.view)
        self.cover.add_work(min(cycle.began_t, self._inferred_t), cycle.ended_t, self._place)
        self._inferred_t, self._screen = math.inf, None

    def _locate(self, template: Template, view: Rect) -> None:
        down, across = self.cover.centres
        down, across = (down - view.top) / (view.bottom - view.top), across - view.left
        place = template.lattice.at(template.area, down, across / (view.right - view.left))
        self._template, self._place = template, place * (place > 0.2 * place.max())
