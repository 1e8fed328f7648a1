"""Aligns motion with a template, by dynamic time warping round its loop.

A sample is taken each time that the mover has gone a set distance, so holds, rests and trembling give none.
A sample may advance the phase by any number of steps. It gains its similarity with those steps, less `match`,
times the distance. As in Smith and Waterman's local alignment a path may begin afresh at any time, so the
best one leaves out coming and going. Over a whole cycle the score is its similarity less `match`.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.autocorrelation import Proposal
from repcam.cycles.history import RING, History
from repcam.cycles.lattice import AREA, CHANNELS, LIGHT
from repcam.cycles.template import MOMENTS, Template, embed
from repcam.jit.kernels import frame_kernel
from repcam.motion.lanes import f32, i32, span

KEPT = 320
"""Samples. Sample i is in row `i % KEPT`."""
TIME, SCORE, PHASE, DISTANCE = range(4)
"""The columns of `notes`. SCORE and PHASE are those of the best path so far."""
_FINER = 2  # levels below a proposal's, at which the recent past is read


class Path(NamedTuple):
    first: int
    phases: list[int]
    """At each sample from `first` on. They rise, and do not wrap."""

    @property
    def steps(self) -> int:
        return self.phases[-1] - self.phases[0]

    @property
    def last(self) -> int:
        return self.first + len(self.phases) - 1


class Folded(NamedTuple):
    """A path's cycles laid over each other."""

    steps: np.ndarray
    """(phase, row of motion): their mean."""
    agreement: np.ndarray
    """(2, node): twice the product of each cycle with the one before, and the sum of their energies."""
    seconds: np.ndarray
    """For each step along the path."""
    pixels: np.ndarray
    """The same; the mover's."""
    slip: np.ndarray
    """(node): the variance of the change of brightness over a whole cycle. It is 0 if the picture returns."""


class Alignment:
    def __init__(self, history: History, phases: int) -> None:
        self._history, size = history, CHANNELS * history.lattice.nodes
        self.totals, self.notes = np.empty((KEPT, size), np.int32), np.empty((KEPT, 4))
        self._moves, self._scores = np.empty((KEPT, phases), np.int8), np.zeros(phases, np.float32)
        self._work = np.empty((5, size + AREA * MOMENTS + 2 * phases), np.float32)
        self.samples = 0
        self._settings = (0.0, 0.0, 0.0)

    def look_back(
        self,
        template: Template,
        proposal: Proposal,
        cycles: float,
        match: float,
        longest_rest_s: float,
    ) -> Path:
        """Begins again, at most so many `cycles` ago. Returns the best path up to about now."""
        history, step, level, frames = self._history, tuned.STEP / template.phases, *proposal[:2]
        self._settings = tuned.GLITCH * max(step, 1 / frames), match, longest_rest_s
        self.samples, self._scores[:], finest = 0, 0, max(level - _FINER, 0)
        since = max(history.frame - int(max(cycles * frames, 3 * tuned.LEAST_FRAMES)), proposal.since)
        for coarse in range(level, finest - 1, -1):
            first = max(since >> coarse, history.last(coarse) - RING + 2)
            last = (history.last(coarse - 1) - RING + 2) // 2 if coarse > finest else history.last(coarse)
            if last >= first:
                self._read(template, coarse, first, last, np.inf)
                since = last + 1 << coarse
        self._read(template, 0, history.frame, history.frame, np.inf)
        recent = np.arange(max(self.samples - int(1 / step), 0), self.samples)
        return self.trace_back(int(recent[self.notes[recent % KEPT, SCORE].argmax()]), 0)

    def follow(self, template: Template, match: float) -> bool:
        """Reads the newest frame, and tells whether it gave a sample. No score is carried on above FIRM."""
        before, frame = self.samples, self._history.frame
        self._settings = self._settings[0], match, self._settings[2]
        self._read(template, 0, frame, frame, tuned.FIRM)
        return self.samples > before

    def trace_back(self, last: int, oldest: int) -> Path:
        """The best path to the sample `last`, from where it began or else from `oldest`."""
        phase, moves = int(self.notes[last % KEPT, PHASE]), self._moves
        phases, count = [phase], moves.shape[1]
        for sample in range(last, max(oldest, self.samples - KEPT, 0), -1):
            move = moves.item(sample % KEPT, (phase - 1) % count)
            phase -= abs(move)
            phases.append(phase)
            if move < 0:
                break
        return Path(last + 1 - len(phases), phases[::-1])

    def before(self, path: Path, match: float, least: float) -> Iterator[Path]:
        """Earlier stretches of the look back, the latest first, while they have `least` similarity."""
        while len(samples := np.arange(max(self.samples - KEPT + 1, 1), path.first)):
            ends = samples[self.notes[samples % KEPT, SCORE] > tuned.FIRM]
            if not len(ends):
                return
            stretch = np.arange(self.trace_back(int(ends[-1]), 0).first + 1, ends[-1] + 1)
            last = int(stretch[self.notes[stretch % KEPT, SCORE].argmax()])
            rest_s = self.notes[min(path.first + 1, path.last) % KEPT, TIME] - self.notes[last % KEPT, TIME]
            path = self.trace_back(last, 0)
            if rest_s > self._settings[2] or self.similarity(path, match) < least:
                return
            yield path

    def similarity(self, path: Path, match: float) -> float:
        """With the template, for a path of a look back."""
        notes, cycles = self.along(path), path.steps / len(self._scores)
        return match + float(2 * notes[-1, SCORE] / (notes[1:, DISTANCE].sum() + cycles + 1e-9))

    def along(self, path: Path) -> np.ndarray:
        """The notes of its samples."""
        return self.notes[np.arange(path.first, path.last + 1) % KEPT]

    def fold(self, path: Path, template: Template) -> Folded:
        """The path must be longer than a cycle."""
        steps, previous = np.zeros((2, *template.steps.shape), np.float32)
        sums, along = np.zeros((5, steps.shape[1]), np.float32), np.zeros((2, path.steps))
        _fold(
            self.totals,
            self.notes,
            path.first,
            np.array(path.phases),
            template.focus,
            steps,
            previous,
            sums,
            along,
        )
        shared, energy, _, drift, square = sums.reshape(5, CHANNELS, -1) / (along.shape[1] - template.phases)
        steady = 2 * np.square(steps.mean(axis=0)).reshape(CHANNELS, -1)  # a fan's flow agrees at any period
        shared, energy = shared - steady, np.maximum(energy - steady, 0)
        # As if a cycle had 12 steps, like a proposal's.
        gains = np.square(template.gains * (template.phases / 12))
        agreement = np.array([(shared[:AREA] * gains).sum(axis=0), (energy[:AREA] * gains).sum(axis=0)])
        return Folded(steps, agreement, along[0], along[1], square[LIGHT] - drift[LIGHT] ** 2)

    def _read(self, template: Template, level: int, first: int, last: int, cap: float) -> None:
        totals, times, (longest, match, rest_s) = self._history.totals, self._history.times, self._settings
        self.samples = _advance(
            totals[level], times[level], first, last,
            template.weights, template.basis, template.loop, template.chords,
            longest, match, rest_s, cap,
            self.totals, self.notes, self._moves, self._scores, self._work, self.samples,
        )  # fmt: skip


@frame_kernel
def _advance(
    totals: np.ndarray,
    times: np.ndarray,
    first: int,
    last: int,
    weights: np.ndarray,
    basis: np.ndarray,
    loop: np.ndarray,
    chords: np.ndarray,
    longest: float,
    match: float,
    longest_rest_s: float,
    cap: float,
    kept: np.ndarray,
    notes: np.ndarray,
    moves: np.ndarray,
    scores: np.ndarray,
    work: np.ndarray,
    samples: int,
) -> int:
    """Viterbi's forward pass over entries of the history. A move is negative where a path begins."""
    size, (phases, width), half = totals.shape[1], loop.shape, f32(match / 2)
    motion, point, shared = span(work, 0, 0, size), span(work, 1, 0, width), span(work, 2, 0, phases)
    for entry in range(first, last + 1):
        here, anchor = span(totals, entry % RING, 0, size), span(kept, (samples - 1) % KEPT, 0, size)
        for j in range(len(weights)):
            motion[j] = i32(here[j] - anchor[j])
        distance = embed(motion, weights, basis, point) if samples else f32(0)
        if samples and distance < tuned.STEP / phases:
            continue
        row, t = samples % KEPT, times[entry % RING]
        for j in range(size):
            kept[row, j] = here[j]
        shrink = f32(min(longest / (distance + 1e-9), 1.0))
        distance *= shrink
        is_near = samples > 0 and t - notes[(samples - 1) % KEPT, TIME] < longest_rest_s
        # Rows 3 and 4 of `work` go twice round the loop, so that a look back needs no modulo.
        for k in range(phases):
            product = f32(0)
            for j in range(width):
                product += point[j] * loop[k, j]
            work[3, k] = work[3, k + phases] = 2 * shrink * product
            work[4, k] = work[4, k + phases] = scores[k] if is_near else 0
            scores[k], moves[row, k], shared[k] = work[4, k] - half * distance, 0, 0
        for move in range(1, min(len(chords), int(3 + 2 * phases * distance)) if samples else 0):
            products, before = span(work, 3, phases - move + 1, phases), span(work, 4, phases - move, phases)
            cost = half * (distance + f32(move / phases))
            for k in range(phases):
                shared[k] += products[k]
                score = max(before[k], f32(0)) + shared[k] / (distance + chords[move, k]) - cost
                if score > scores[k]:
                    scores[k], moves[row, k] = score, move if before[k] > 0 else -move
        best = 0
        for k in range(phases):
            best = k if scores[k] > scores[best] else best
        notes[row, TIME], notes[row, SCORE] = t, scores[best]
        notes[row, PHASE], notes[row, DISTANCE] = best + 1, distance
        excess = f32(max(scores[best] - cap, 0.0))
        for k in range(phases):
            scores[k] -= excess
        samples += 1
    return samples


@frame_kernel
def _fold(
    kept: np.ndarray,
    notes: np.ndarray,
    first: int,
    path: np.ndarray,
    focus: np.ndarray,
    mean: np.ndarray,
    previous: np.ndarray,
    sums: np.ndarray,
    along: np.ndarray,
) -> None:
    """Shares each sample among the steps that it advanced.

    `sums` gets the products with the cycle before, the energies, the motion over the last cycle, and the sums
    of that and of its square. `along` gets each step's seconds and pixels.
    """
    phases, size = mean.shape
    shared, energy, net = span(sums, 0, 0, size), span(sums, 1, 0, size), span(sums, 2, 0, size)
    for i in range(1, len(path)):
        row, before = (first + i) % KEPT, (first + i - 1) % KEPT
        late, early = span(kept, row, 0, size), span(kept, before, 0, size)
        seconds, done = notes[row, TIME] - notes[before, TIME], path[i - 1] - path[0]
        share, pixels = f32(1 / max(path[i] - path[i - 1], 1)), f32(0)
        if path[i] == path[i - 1]:
            along[0, min(done, along.shape[1] - 1)] += seconds
        for j in range(len(focus)):
            pixels += focus[j] * f32(
                i32(kept[row, size - len(focus) + j] - kept[before, size - len(focus) + j])
            )
        for step in range(done, path[i] - path[0]):
            along[0, step] += seconds * share
            along[1, step] = pixels * share
            k, each, again = (path[0] + step) % phases, f32(1 / (step // phases + 1)), f32(step >= phases)
            usual, last = span(mean, k, 0, size), span(previous, k, 0, size)
            for j in range(size):
                new = share * f32(i32(late[j] - early[j]))
                shared[j] += 2 * new * last[j]
                energy[j] += again * (new * new + last[j] * last[j])
                net[j] += new - last[j]
                last[j] = new
            for j in range(size):
                usual[j] += each * (last[j] - usual[j])
            for j in range(size):
                sums[3, j] += again * net[j]
                sums[4, j] += again * net[j] * net[j]
