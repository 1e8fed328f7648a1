"""Grows a seed into a template, by spotting its like in the history with a decoder of its own."""

import math
from collections.abc import Sequence
from itertools import chain, pairwise
from statistics import median_high, median_low

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.decoder import Decoder
from repcam.cycles.evidence import weigh
from repcam.cycles.fold import Fold
from repcam.cycles.history import History
from repcam.cycles.lattice import AREA
from repcam.cycles.template import STATES, Template, seed


def per_cycle(passes: np.ndarray, whole: Fold) -> float:
    """Those of a shorter template, for which the history may hold only the later cycles."""
    began = whole.history.earliest(float(np.median(np.ptp(passes["edges"], axis=1))))
    return len(passes) / float(np.mean(whole.edges[:, 1:] > began, axis=1).sum() + 1e-6)


def are_beats(part: Fold, whole: Fold) -> bool:
    """Whether the parts of the whole are cycles in their own right, and not its steps."""
    focus, began = whole.template.focus, max(whole.edges[0, 0], whole.history.earliest(part.template.frames))
    moved = whole.history.motion(np.array([began, whole.edges[-1, -1]]))[0, AREA] @ focus
    cover = min(part.areas[::2].sum(axis=0) @ focus / (moved + 1e-6), 1)
    ratio = cover * part.likeness / (whole.cover * whole.likeness + 1e-6)
    is_rough = part.template.frames < tuned.LEAPING_FRAMES
    is_alike = (
        ratio > tuned.NEARLY
        if is_rough
        else ratio > tuned.ALIKE and part.variation < math.log(tuned.ALIKE) ** 2
    )
    if not is_alike or (beat := weigh(part)).evidence.slip > tuned.SLIP:
        return False
    # Beats are steps if the whole is twice as even, and would be believed where they would not.
    if is_rough or beat.score > 0:
        return True
    group = weigh(whole)
    return group.score < 0 or beat.evidence.unevenness < group.evidence.unevenness + math.log(2)


class Spotter:
    def __init__(self, history: History) -> None:
        self._history, self._decoder = history, Decoder(history, 1)
        self.spots = 0
        """So far. They are most of the search's cost."""

    def spot(self, template: Template, since: float) -> np.ndarray:
        """Its passes from this position on, at any pace and after any rest."""
        self.spots += 1
        self._decoder.put(0, template, 0, is_lenient=True)
        self._decoder.rewind(0, max(since, self._history.earliest(template.frames)))
        return self._decoder.drain()

    def fit(self, template: Template, since: float) -> Fold | None:
        """Folds the last passes, as far back as other motion, poor passes or a long rest."""
        passes = self.spot(template, since)
        if len(passes) > 2:
            times = self._history.seconds(passes["edges"][:, STATES // 2]).tolist()
            periods_s = [then - t for t, then in pairwise(times)]
            samples, sizes, similarities = (
                passes[name].tolist() for name in ("sample", "size", "similarity")
            )
            least, longest_s = (
                tuned.ALIKE * median_high(similarities[-tuned.LOOK_BACK :]),
                tuned.FORGOTTEN * median_low(periods_s),
            )
            gain, best, first = 0.0, 0.0, len(passes) - 1
            for i in reversed(range(len(passes) - 1)):
                if periods_s[i] > longest_s:
                    break
                strays = max((samples[i + 1] - samples[i]) / STATES - sizes[i + 1], 0)
                gain += (similarities[i] - least - (1 - tuned.ALIKE) * strays) * (i < len(passes) - 3)
                if gain > best or i >= len(passes) - 3:
                    best, first = gain, i
            passes = passes[first:]
        return Fold(self._history, passes, template) if len(passes) > 1 else None

    def grow(self, frames: float, focus: np.ndarray, since: float) -> Fold | None:
        """From a seed of the last so many frames. If that is only a part of the cycle, from a longer one."""
        fold = self._sow(frames, focus, since)
        if fold and (passes := 1 if fold.has_gaps else 2 if fold.alternates else 0):
            fold = self._sow(fold.edges[-1, -1] - fold.edges[-1 - passes, -1], focus, since)
        return self.beats(fold) if fold and fold.likeness > tuned.SEED_LIKENESS else fold

    def beats(self, whole: Fold, parts: Sequence[Template] = ()) -> Fold:
        """The fold of one of `parts`, or of one or two of its loops, if all are alike; or else the whole."""
        template, loops, edges = whole.template, whole.template.loops, whole.edges[-1]
        sizes = (round(STATES * size / loops) for size in (1, 2) if size < loops and loops % size == 0)
        seeds = (
            seed(self._history, edges[first], edges[first + states], template.focus)
            for states in sizes
            for first in (0, STATES - states)
        )
        for loop in chain(parts, seeds):
            part = self.within(whole, loop)
            if part and not part.alternates and are_beats(part, whole):
                return part
        return whole

    def within(self, whole: Fold, loop: Template) -> Fold | None:
        """The fold of a shorter template over the same motion, if it passes more often than the whole."""
        passes = self.spot(loop, whole.edges[0, 0] - 1)
        return (
            Fold(self._history, passes, loop) if len(passes) > 1 and per_cycle(passes, whole) >= 1.5 else None
        )

    def _sow(self, frames: float, focus: np.ndarray, since: float) -> Fold | None:
        last = self._history.frame
        if last - since < 1.5 * frames:
            return None
        first = last - max(tuned.LOOK_BACK * frames, 2 * tuned.LEAST_FRAMES)
        return self.fit(seed(self._history, last - frames, last, focus), max(since, first))
