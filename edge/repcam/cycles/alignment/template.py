"""Follows the phase of a known cycle, and tells when each one ends.

The template is one cycle of samples. A Viterbi search runs round its phases: a sample may advance by anything
up to twice the usual, and gains its similarity there less MATCH. Nodes count by how well they have
repeated, so another mover does little harm. A stretch of work lasts from where the best path began until its
evidence has dropped by DROP. Only the phase that it reached at its best counts, so coming and going add
nothing.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from repcam.cycles.alignment import parameters as tuned
from repcam.cycles.alignment.samples import Motion, contrast, mass
from repcam.cycles.span import Span
from repcam.events import REPEATING

_PHASES = 2  # to a sample, since the samples of one cycle fall between those of another
_STEPS = np.arange(2 * _PHASES + 1)
_SLIPS = np.square(_STEPS / _PHASES - 1)[:, None]
_LEAST_FOCUS = 0.05


@dataclass
class _Stretch:
    """Work that the template has matched, as it stood at its best."""

    evidence: float
    cycles: float
    t: float
    ended_t: float
    """Of the last cycle counted, or else the beginning."""
    counted: int = 0


class Template:
    def __init__(self, past: Sequence[Motion], length: int, step_s: float) -> None:
        """From the last two cycles in `past`, each of `length` samples."""
        last = np.array([motion.vector for motion in past[-length:]])
        earlier = np.array([motion.vector for motion in past[-2 * length : -length]])
        between = (last + np.roll(last, -1, axis=0)) / 2
        self._vectors, self._step_s = np.stack([last, between], axis=1).reshape(-1, *last.shape[1:]), step_s
        self._shared = 2 * np.einsum("pnc,pnc->n", last, earlier) / length
        self._energy = (np.square(last) + np.square(earlier)).sum(axis=(0, 2)) / length
        self._refocus()
        self._from = (np.arange(len(self)) - _STEPS[:, None]) % len(self)
        # For the best path to each phase.
        self._evidence = np.full(len(self), -np.inf)
        self._steps, self._began_t = np.zeros((2, len(self)))
        self._stretch: _Stretch | None = None
        self.matched_t = -math.inf
        """When it last saw its work."""

    def __len__(self) -> int:
        return len(self._vectors)

    def add(self, motion: Motion) -> list[Span]:
        """A cycle is counted at COUNTED_AT, so its end may still lie ahead."""
        vector = (motion.vector * self._focus).ravel()
        energy = float(vector @ vector)
        if (weight := mass(energy, self._typical)) < tuned.STILL:
            return []
        similarity = 2 * (self._units @ vector) * math.sqrt(weight / energy) / (self._masses + weight)
        self._advance((contrast(similarity, similarity.mean()) - tuned.MATCH) * weight, motion.t)
        best, stretch = int(self._evidence.argmax()), self._stretch
        evidence = float(self._evidence[best])
        if stretch and evidence < stretch.evidence - tuned.DROP:
            self._stretch, self._evidence[:] = None, -np.inf
            return []
        if evidence <= (stretch.evidence if stretch else tuned.ENTRY):
            return []
        if not stretch:
            began_t = float(self._began_t[best])
            stretch = self._stretch = _Stretch(evidence, 0.0, began_t, began_t)
            self._evidence[self._began_t != began_t] = -np.inf
        stretch.evidence, self.matched_t = evidence, motion.t
        self._learn(best, motion.vector)
        return self._count(
            stretch, float(self._steps[best] + _offset(similarity, best)) / len(self), motion.t
        )

    def _advance(self, gain: np.ndarray, t: float) -> None:
        # Standing still gains nothing, or motion that merely goes on would match for ever.
        gains = np.minimum(gain, gain * _STEPS[:, None] / _PHASES) - tuned.SLIP * _SLIPS
        gains *= _PHASES / self._masses.sum()
        options, phases = self._evidence[self._from] + gains, np.arange(len(self))
        step = options.argmax(axis=0)
        before, evidence = self._from[step, phases], options[step, phases]
        is_new = (evidence < gains[_PHASES]) & (self._stretch is None)
        self._evidence = np.where(is_new, gains[_PHASES], evidence)
        self._steps = np.where(is_new, _PHASES / 2, self._steps[before] + _STEPS[step])
        self._began_t = np.where(is_new, t - self._step_s / 2, self._began_t[before])

    def _count(self, stretch: _Stretch, cycles: float, t: float) -> list[Span]:
        spans, moving_s = [], len(self) / _PHASES * self._step_s
        confidence = float(np.clip(self._shared.sum() / self._energy.sum(), 0, 1))
        while cycles >= (goal := stretch.counted + tuned.COUNTED_AT):
            goal_t = t - (cycles - goal) * min(moving_s, (t - stretch.t) / (cycles - stretch.cycles))
            began_t = max(
                stretch.ended_t, goal_t - tuned.COUNTED_AT * moving_s if stretch.counted else -np.inf
            )
            stretch.ended_t = max(goal_t + (1 - tuned.COUNTED_AT) * moving_s, began_t)
            stretch.counted += 1
            spans.append(Span(REPEATING, began_t, stretch.ended_t, confidence))
        stretch.cycles, stretch.t = cycles, t
        return spans

    def _learn(self, phase: int, vector: np.ndarray) -> None:
        known, rate = self._vectors[phase], tuned.LEARNING * _PHASES / len(self)
        self._shared += rate * (2 * (known * vector).sum(axis=1) - self._shared)
        self._energy += rate * ((known * known + vector * vector).sum(axis=1) - self._energy)
        known += tuned.LEARNING * (vector - known)
        for decaying in (known, self._shared, self._energy):
            decaying[np.abs(decaying) < 1e-6] = 0  # or it would end in slow denormal numbers
        self._refocus()

    def _refocus(self) -> None:
        agreement = self._shared / (self._energy + 0.002 * self._energy.max() + 1e-6)
        self._focus = np.sqrt(np.clip((agreement - tuned.UNFOCUSED) / tuned.FOCUSING, _LEAST_FOCUS, 1))[
            :, None
        ]
        vectors = (self._vectors * self._focus).reshape(len(self), -1)
        energies = np.einsum("ij,ij->i", vectors, vectors) + 1e-6
        self._typical = float(energies.mean())
        self._masses: np.ndarray = mass(energies, self._typical)
        self._units = vectors * np.sqrt(self._masses / energies)[:, None]


def _offset(similarity: np.ndarray, phase: int) -> float:
    """Where between its neighbours the match is best, by a parabola."""
    before, here, after = similarity[phase - 1], similarity[phase], similarity[(phase + 1) % len(similarity)]
    return float(np.clip((after - before) / max(2 * (2 * here - before - after), 1e-3), -1, 1))
