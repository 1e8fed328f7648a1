"""Whether a zone's machine can be seen: its cover, told where the work is."""

import math

import numpy as np

from repcam.config.schema import ZoneConfig
from repcam.cycles.template import Template
from repcam.events import Cycle, Uncounted
from repcam.pipeline import Pipeline
from repcam.view.cover import Cover
from repcam.view.lookout import Lookout

_BY_THE_LINE = 0.1  # of the picture


class Sight:
    def __init__(self, zone: ZoneConfig) -> None:
        self.area, self.cover = (zone.rect, zone.line), Cover(zone.rect, is_belt=bool(zone.line))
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
