"""Grows a seed into a template, by spotting its like in the history with a decoder of its own."""

import math

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.decoder import Decoder
from repcam.cycles.evidence import weigh
from repcam.cycles.fold import Fold
from repcam.cycles.history import History
from repcam.cycles.lattice import AREA
from repcam.cycles.template import STATES, Template, features, seed, unit


class Spotter:
    def __init__(self, history: History) -> None:
        self._history, self._decoder = history, Decoder(history, 1)

    def spot(self, template: Template, since: float) -> np.ndarray:
        """Its passes from this position on, at any pace and after any rest."""
        self._decoder.put(0, template, 0, is_lenient=True)
        self._decoder.rewind(0, max(since, self._history.earliest(template.frames)))
        return self._decoder.drain()

    def fit(self, template: Template, since: float) -> Fold | None:
        """Folds the last passes, as far back as other motion, poor passes or a long rest."""
        passes = self.spot(template, since)
        if len(passes) > 2:
            periods_s = np.diff(self._history.seconds(passes["edges"][:, STATES // 2]))
            strays = np.maximum(np.diff(passes["sample"]) / STATES - passes["size"][1:], 0)
            usual = np.sort(passes["similarity"][-tuned.LOOK_BACK :])[min(len(passes), tuned.LOOK_BACK) // 2]
            gains = passes["similarity"][:-1] - tuned.ALIKE * usual - (1 - tuned.ALIKE) * strays
            first = len(passes) - 3 - int(np.append(0, gains[-3::-1].cumsum()).argmax())
            rests = np.flatnonzero(
                periods_s > tuned.FORGOTTEN * np.sort(periods_s)[(len(periods_s) - 1) // 2]
            )
            passes = passes[max(first, rests.max(initial=-1) + 1) :]
        return Fold(self._history, passes, template) if len(passes) > 1 else None

    def grow(self, frames: float, focus: np.ndarray, since: float) -> Fold | None:
        """From a seed of the last so many frames. If that is only a part of the cycle, from a longer one."""
        fold = self._sow(frames, focus, since)
        if fold and (passes := 1 if fold.has_gaps else 2 if fold.alternates else 0):
            fold = self._sow(fold.edges[-1, -1] - fold.edges[-1 - passes, -1], focus, since)
        return fold and self.beats(fold)

    def beats(self, whole: Fold) -> Fold:
        """The fold of one of its loops, if they are all alike; or else the whole."""
        template, loops = whole.template, whole.template.loops
        states, moved = round(STATES / max(loops, 1)), whole.areas.sum(axis=0) @ template.focus
        for first in (0, STATES - states) if loops > 1 else ():
            loop = seed(
                self._history, whole.edges[-1, first], whole.edges[-1, first + states], template.focus
            )
            passes = self.spot(loop, whole.edges[0, 0] - 1)
            if len(passes) < 1.5 * len(whole.edges):
                continue
            part = Fold(self._history, passes, loop)
            cover = min(part.areas[::2].sum(axis=0) @ template.focus / (moved + 1e-6), 1)
            ratio = cover * part.likeness / (whole.cover * whole.likeness + 1e-6)
            is_rough = part.template.frames < tuned.LEAPING_FRAMES
            is_alike = (
                ratio > tuned.NEARLY
                if is_rough
                else ratio > tuned.ALIKE and part.variation < math.log(tuned.ALIKE) ** 2
            )
            if is_alike and not part.alternates and (found := weigh(part)).evidence.slip < tuned.SLIP:
                # Beats that keep no time are steps, if the whole does and would be believed in their place.
                group = weigh(whole)
                is_uneven = not is_rough and found.evidence.unevenness > group.evidence.unevenness + 1
                return whole if is_uneven and found.score < 0 < group.score else part
        return whole

    def from_its_beginning(self, fold: Fold, since: float) -> tuple[Template, float]:
        """The template, turned to begin where the work did or at a rest near that; and a position before it.

        A seed begins anywhere, so the work may have begun before the first pass, or within it.
        """
        history, template = self._history, fold.template
        sizes = history.motion(fold.edges[0])[:, AREA] @ template.focus
        anchor = min(int((sizes > sizes.sum() / STATES / 2).argmax()) + 4, 2 * STATES // 3)  # clear of skips
        last = fold.edges[0, anchor]
        first = min(max(since, history.earliest(template.frames), last - 2 * template.frames), last)
        positions = np.linspace(last, first, 4 * STATES)
        moved = np.append(0, (1e-3 - history.motion(positions)[:, AREA] @ template.focus).cumsum())
        marks = np.arange(anchor + STATES) * template.area.sum() / STATES
        edges = np.interp(marks[: max(marks.searchsorted(moved[-1]) + 1, 2)], moved, positions)  # going back
        (states, mean), steps = template.states, history.motion(edges[::-1])[::-1]
        earlier = unit(features(history.lattice, steps, template.focus) - mean)
        gains = (earlier * states[(anchor - 1 - np.arange(len(earlier))) % STATES]).sum(axis=1)
        # It is plain where it began if that was out of stillness, or where the last counted cycle ended.
        is_plain = np.append(-np.diff(history.seconds(edges)) > template.period_s, 0 < since == edges[-1])
        scores = np.append(0, gains - tuned.STRICTNESS * template.likeness).cumsum() + 4 * is_plain
        back = int(scores[: np.append(is_plain, True).argmax() + 1].argmax())

        dwell = template.seconds.copy()
        dwell[0] += max(template.period_s - dwell.sum(), 0)
        dwell = np.roll(dwell + np.roll(dwell, 1), back - anchor)
        apart = np.minimum(np.arange(STATES), STATES - np.arange(STATES)) / STATES
        costs = np.where(apart > 1 / 6, math.inf, 0) if is_plain[back] else 0
        turn = int((np.log(dwell + 1e-4) - tuned.ORIGIN * np.sqrt(apart) - costs).argmax())
        return template.beginning_at(anchor - back + turn), max(first, edges[back] - template.frames / 2)

    def _sow(self, frames: float, focus: np.ndarray, since: float) -> Fold | None:
        last = self._history.frame
        if last - since < 1.5 * frames:
            return None
        first = last - max(tuned.LOOK_BACK * frames, 2 * tuned.LEAST_FRAMES)
        return self.fit(seed(self._history, last - frames, last, focus), max(since, first))
