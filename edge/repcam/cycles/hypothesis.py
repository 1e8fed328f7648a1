"""Turns a proposal into a template, and measures what speaks for it being work.

The last cycle is the first template. The past is aligned with it, the aligned cycles are averaged into a
better one, and the past is aligned again. One logistic score then weighs how alike and how even the cycles
are against chance. It is all that stands between tidying up and a relay.
"""

import math
from bisect import bisect_left
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.alignment import KEPT, TIME, Alignment, Folded, Path
from repcam.cycles.autocorrelation import LONGEST_LAG, Proposal
from repcam.cycles.history import History
from repcam.cycles.lattice import AREA, CHANNELS, LIGHT, PIXEL, Lattice
from repcam.cycles.template import MOMENTS, Template, find_focus


class Evidence(NamedTuple):
    """The terms of the score. Their weights are in `parameters.WEIGHTS`."""

    similarity: float
    """Of the cycles with the template."""
    agreement: float
    """Of each cycle with the one before, at all the nodes around the mover."""
    coarseness: float
    """The part of their unlikeness that comes of there being few frames to a cycle."""
    fewness: float
    """Of the cycles."""
    unevenness: float
    """Of their lengths."""
    variation: float
    """Of their sizes."""
    richness: float
    """How many directions the loop has. What only sways, like a tree, has one."""
    bulk: float
    """Its pixels in a cycle. A large mover has many directions by chance."""
    blur: float
    """How much of the motion cancels within a step, as that of leaves or of something far quicker does."""
    loops: float
    """How far it is several cycles of something quicker."""
    slip: float
    """For what turns: how far the picture fails to return, as it does if a mark has moved on."""
    alone: float
    """Its share of the motion around it."""
    trimmed: float = 0.0
    """1 if it fills a short clip from end to end."""
    meant: float = 0.0
    """1 if it has the length that the zone names."""
    constant: float = 1.0

    @property
    def score(self) -> float:
        return float(sum(tuned.WEIGHTS[name] * value for name, value in zip(self._fields, self, strict=True)))


class Hypothesis(NamedTuple):
    proposal: Proposal
    template: Template
    cycles: float
    period_s: float
    ended_t: float
    share: float
    """Of all the motion in the zone."""
    evidence: Evidence

    @property
    def seconds(self) -> float:
        return self.cycles * self.period_s

    @property
    def is_whole(self) -> bool:
        """Whether its loops, if it has several, are steps of one cycle and not cycles that repeat."""
        return _repeats_within(self.template) < tuned.WHOLE


class Fitter:
    def __init__(self, history: History, phases: int, longest_s: float) -> None:
        self._history, self._alignment = history, Alignment(history, phases)
        self._phases, self._longest_s = phases, longest_s

    def fit(
        self, proposal: Proposal, attention: np.ndarray, least_cycles: float
    ) -> Generator[None, None, Hypothesis | None]:
        """It yields between its costly parts, so that no frame bears them all."""
        history, alignment, phases = self._history, self._alignment, self._phases
        level, frames, agreement = proposal[:3]
        seed_level = max(level - phases // 24, 0)
        entries = frames / (1 << seed_level)
        steps = history.steps(seed_level, math.ceil(entries))
        steps[0] *= entries - math.ceil(entries) + 1
        for least in least_cycles - 0.5, least_cycles:
            yield
            template = Template(
                history.lattice, steps, find_focus(history.lattice, agreement) * attention, phases, frames
            )
            yield
            # What leaps from frame to frame is most like itself where it beats with the frames.
            turns = main_harmonic(template) if 2 < frames <= 2 * LONGEST_LAG else 1
            if turns > 1 and frames / turns < tuned.LEAPING_FRAMES:
                quicker = proposal.divided(turns)
                return (yield from self.fit(quicker, attention, least_cycles))
            if _repeats_within(template) > tuned.MULTIPLE:
                return None
            path = alignment.look_back(template, proposal, tuned.LOOK_BACK, tuned.MATCH, self._longest_s)
            cycles = path.steps / phases
            if cycles < max(least, 1.1) or len(path.phases) - 1 < (tuned.LEAST_SAMPLES - 0.5) * cycles:
                return None
            folded = alignment.fold(path, template)
            steps, agreement = folded.steps, folded.agreement
        yield

        is_seen = len(path.phases) - 1 >= tuned.LEAST_SAMPLES * cycles
        if is_seen and _is_a_cycle(history.lattice, template, folded, path):
            return self._weigh(proposal, template, folded, path)
        return None

    def _weigh(self, proposal: Proposal, template: Template, folded: Folded, path: Path) -> Hypothesis:
        phases, notes, totals = self._phases, self._alignment.along(path), self._alignment.totals
        cycles, first = len(folded.seconds) / phases, path.phases[1] - path.phases[0]
        similarity = self._alignment.similarity(path, tuned.MATCH)

        # The length and size of the cycle that ends at each step; of several, where one has few frames.
        folded.seconds[:first] = folded.seconds[first]  # the first sample may hold a long rest
        several = max(min(round(tuned.TIMED_FRAMES / proposal.frames), int(cycles / 2.5)), 1)
        times, pixels, span = folded.seconds.cumsum(), folded.pixels.cumsum(), several * phases
        lengths, sizes = times[span:] - times[:-span] + 1e-6, np.log(pixels[span:] - pixels[:-span] + 1)
        length_s, apart = median(lengths), min(span, len(sizes) - 1)

        halo = np.maximum(self._history.lattice.halo(template.area), template.focus)
        lately = path.first + bisect_left(path.phases, path.phases[-1] - 3 * phases)
        moved = (totals[path.last % KEPT] - totals[lately % KEPT])[-len(halo) :].astype(np.float32)
        own, steps = float(moved @ template.focus), folded.steps.reshape(phases, CHANNELS, -1)
        net = np.sqrt(np.square(steps[:, :AREA]).sum(axis=1)).sum(axis=0) @ template.focus / PIXEL
        light = (steps[:, LIGHT] - steps[:, LIGHT].mean(axis=0)).cumsum(axis=0)
        slip, spread = folded.slip @ halo**2, light.var(axis=0) @ halo**2
        at_nodes = template.loop[:, : -AREA * MOMENTS]
        products = at_nodes @ at_nodes.T
        directions = max(products.trace() / (np.linalg.norm(products) + 1e-12), 1) ** 2

        evidence = Evidence(
            similarity=similarity,
            coarseness=(1 - similarity) * min(3 * cycles / (len(path.phases) - 1), 1),
            fewness=1 / (min(cycles, 12) - 0.7),
            unevenness=math.log(min(_usual(np.log(lengths / length_s)), 0.4) + 0.02),
            variation=min(_usual(sizes[apart:] - sizes[: len(sizes) - apart]), 0.6),
            richness=math.log(math.log(directions) + 0.05),
            blur=-math.log(min(net / template.area.sum() + 0.01, 0.6)),
            loops=max(math.log(_winding(template)) - 0.3, 0),
            slip=template.turning**2 * slip / (slip + 2 * spread + 1e-6),
            agreement=float(folded.agreement[0] @ halo / (folded.agreement[1] @ halo + 1e-6)),
            bulk=math.log(min(template.area.sum() + tuned.SMALL_PIXELS, tuned.LARGE_PIXELS)),
            alone=own / (moved @ halo + 1e-6),
        )
        share = own / (moved.sum() + 1e-6)
        return Hypothesis(proposal, template, cycles, length_s / several, notes[-1, TIME], share, evidence)


def _usual(errors: np.ndarray) -> float:
    """Their mean size without the worst quarter, which one hold or one passer-by may spoil."""
    return float(np.sort(abs(errors))[: 3 * len(errors) // 4 + 1].mean())


def median(values: np.ndarray) -> float:
    return float(np.sort(values)[len(values) // 2])


def _winding(template: Template) -> float:
    """How many times the moments go round in one loop: its length over the circumference at its radius."""
    steps = template.loop[:, -AREA * MOMENTS :]
    steps = steps - steps.mean(axis=0)
    radius = math.sqrt(steps.cumsum(axis=0).var(axis=0).sum())
    return float(np.sqrt(np.square(steps).sum(axis=1)).sum() / (2 * math.pi * radius + 1e-9)) + 1e-3


def _repeats_within(template: Template) -> float:
    """Its greatest similarity with itself, from a sixth to half of the way round."""
    phases = np.arange(template.phases)
    shifted = (phases + np.arange(template.phases // 6, template.phases // 2 + 1)[:, None]) % template.phases
    steady = template.products.sum() / template.phases  # what a wheel's flow gives at any shift
    best = template.products[phases, shifted].sum(axis=1).max()
    return float((best - steady) / (template.products.trace() - steady + 1e-12))


def main_harmonic(template: Template) -> int:
    """Of the moments' way round the loop."""
    power = np.square(abs(np.fft.rfft(template.loop[:, -AREA * MOMENTS :], axis=0))).sum(axis=1)[1:]
    return int((power / np.arange(1, len(power) + 1)).argmax()) + 1


def moving_seconds(folded: Folded, phases: int) -> np.ndarray:
    """What each of the last cycle's steps took, without holds and rests. Slow motion lasts for many steps."""
    seconds, reach = folded.seconds[-phases:], phases // 6
    around = seconds[(np.arange(phases)[:, None] + np.arange(-reach, reach + 1)) % phases]
    return np.minimum(seconds, 3 * np.sort(around, axis=1)[:, reach])


def _is_a_cycle(lattice: Lattice, template: Template, folded: Folded, path: Path) -> bool:
    """However well they repeat, a light that comes and goes is none, nor are things that pass.

    What goes one way is let through if it does so alone and within the zone, as the mark on a disc does.
    """
    sums = folded.steps.reshape(template.phases, CHANNELS, -1) @ template.focus / PIXEL
    pixels, flow = sums[:, AREA].sum(), sums[:, :LIGHT]
    if abs(sums[:, LIGHT]).sum() >= tuned.GLOW * pixels:
        return False
    if np.hypot(*flow.sum(axis=0)) < tuned.ONE_WAY * (np.hypot(*flow.T).sum() + 0.15 * pixels):
        return True
    is_alone = moving_seconds(folded, template.phases).sum() < 0.7 * folded.seconds[-template.phases :].sum()
    is_within = template.area[lattice.border].max() < 0.1 * template.area.max()
    return bool(is_alone and is_within and 3 * len(path.phases) > len(folded.seconds))
