"""Whether the zones' machines can be seen: one lookout, and for each zone a cover that is told its work."""

import math

import numpy as np

from repcam.config.schema import Config, ZoneConfig
from repcam.cycles.template import Template
from repcam.events import Cycle, Uncounted
from repcam.pipeline import Pipeline
from repcam.service.zones import Zones
from repcam.sources.frame import Frame
from repcam.view.cover import Cover
from repcam.view.lookout import Lookout

_BY_THE_LINE = 0.1  # of the picture


class Sights:
    def __init__(self, zones: Zones) -> None:
        self.lookout, self._zones, self._sights = Lookout(), zones, dict[str, _Sight]()

    @property
    def is_moved(self) -> bool:
        return self.lookout.mount.bearings.is_moved

    def configure(self, config: Config) -> None:
        """A zone that stays where it is keeps its cover, whatever its name."""
        old = {(one.zone.rect, one.zone.line): one for one in self._sights.values()}
        self._sights = {
            zone.name: old.pop(area) if (area := (zone.rect, zone.line)) in old else _Sight(zone)
            for zone in config.zones
        }
        self.lookout.mount.watch(config.places)

    def look(self, frame: Frame) -> bool:
        """Whether a look was due."""
        if not self.lookout.look(frame):
            return False
        for name, _, pipeline in self._zones if not self.is_moved else ():
            self._sights[name].look(frame.t, self.lookout, pipeline)
        return True

    def add(self, work: Cycle | Uncounted) -> None:
        for name, _, pipeline in self._zones:
            if name == work.zone and name in self._sights:
                self._sights[name].add(work, pipeline)

    def hidden(self) -> dict[str, float]:
        """Since when, by the zone's name."""
        return {name: t for name, one in self._sights.items() if (t := one.cover.hidden_t) is not None}

    def accept(self, zone: str, *, anew: bool) -> None:
        """Takes the present view `anew`, or else takes one hidden zone or all to be in plain sight."""
        for name in self._sights if anew else [one for one in self.hidden() if zone in ("", one)]:
            self._sights[name] = _Sight(self._sights[name].zone)
        if anew:
            self.lookout.mount.accept()


class _Sight:
    def __init__(self, zone: ZoneConfig) -> None:
        self.zone, self.cover = zone, Cover(zone.rect, is_belt=bool(zone.line))
        self._template: Template | None = None
        self._inferred_t = math.inf  # the next cycle that is seen has taken since then
        self._place = np.zeros(self.cover.centres.shape[1])
        if zone.line:
            points = np.linspace(zone.line[1::-1], zone.line[:1:-1], 16)[..., None]
            apart = np.linalg.norm(points - self.cover.centres, axis=1).min(axis=0)
            self._place = (1 - apart / _BY_THE_LINE).clip(0)

    def look(self, t: float, lookout: Lookout, pipeline: Pipeline) -> None:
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
            (down, across), view = self.cover.centres, pipeline.view
            down, across = (down - view.top) / (view.bottom - view.top), across - view.left
            place = template.lattice.at(template.area, down, across / (view.right - view.left))
            self._template, self._place = template, place * (place > 0.2 * place.max())
        self.cover.add_work(min(cycle.began_t, self._inferred_t), cycle.ended_t, self._place)
        self._inferred_t = math.inf
