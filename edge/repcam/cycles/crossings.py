"""Counts the items that cross a line, each way apart.

It works as a line-scan camera with an encoder does. Block matching between strips measures how far things
have travelled across the line, and that travel is the clock, so a slow belt, a fast one and one that stops
look alike. At each step the slice on the line is compared with the background, the heaviest of a few running
averages. A place on the line is covered where it has lately seen motion and differs from the background in
tone, or has lost the background's grain, as under a box on rollers. A run of covered slices is an item. It
ends at a gap or, where items touch, at a seam or a neck in its outline. It counts if its net travel took it
over the line, and the sign of that travel is its side: light does not travel, and what backs off nets none.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from repcam.motion.strip import ACROSS, ALONG, Strip

# Lengths are in cells across the line, and tones in grey levels. Set on four real belts and rendered ones.
# Travel
CHANGE = 8.0  # less is noise
MAX_SHIFT = 10  # in one frame
SHIFT_PENALTY = 0.02  # a cell, so that a repeating pattern is taken to move the shortest way
MATCH_FLOOR = 100.0  # a place with less weighted error than this has little to say
MIN_VOTES = 0.2  # as from one place at which a shift explains two thirds of the change
# Background
CONTRAST = 10.0  # the least by which an item differs from the belt
SPREADS = 5.0  # the same, in mean deviations of the belt's own pattern
GRAIN_LOSS = 0.6  # the share of the belt's grain that an item hides
MIN_MOTION = 0.18  # the share of a place's change that travel has lately explained
FOLLOW = 0.3  # how quickly tones are learnt, a step
FOLLOW_SLOWLY = 0.05  # the same for patterns, for motion, and for tones beside an item
MEMORY = 150.0  # of the averages' weights
HEAD_START = 25.0  # the weight that the background can earn by standing idle
TAKEOVER = 1.5  # times the background's weight
OUTLINE = 18.0  # so much more variation along the line halves the odds that an average is the belt
# Items
MIN_COVER = 2  # places along the line
MIN_EVIDENCE = 18.0  # covered places, each counted up to three times by its contrast
MIN_LENGTH = 2.5  # more than a shaking camera travels
FRAGMENT = 0.45  # of its width: a shorter run joins the next, over a gap of less than this too
PIECE = 0.6  # of its width: the shortest item that is told from a close neighbour
MIN_PIECE = 8.0  # the same in cells, where they touch
SEAM = 30.0  # the least edge that parts two items
SEAM_RATIO = 2.2  # the same, in usual edges of the item's outline
NECK = 0.6  # of the width on both sides
WAIT_S = 1.0  # for the rest of a fragment; this bounds the lag

_LINE = ACROSS // 2
_AVERAGES = 4
_GRAIN_SPAN = 4  # cells on each side of the line


class Crossing(NamedTuple):
    began_t: float
    """When the item reached the line."""
    ended_t: float
    """When it left."""
    side: int
    """+1 if it went toward the normal (y2 - y1, x1 - x2), else -1."""


class CrossingDetector:
    """Gives each crossing once, in order, at most `WAIT_S` and a frame after its `ended_t`."""

    def __init__(self) -> None:
        self._scan: _Scan | None = None

    def feed(self, strip: Strip) -> Sequence[Crossing]:
        if self._scan is None:
            self._scan = _Scan(strip)
        return self._scan.feed(strip)

    def flush(self) -> Sequence[Crossing]:
        """At the end of a clip: an item that is well over the line counts. The past is then forgotten."""
        scan, self._scan = self._scan, None
        return scan.flush() if scan else ()


class _Step(NamedTuple):
    shift: int
    """Cells travelled toward the normal. 0 for a change that is not travel."""
    motion: np.ndarray
    """(place) the share of the change that the shift explains."""
    light: np.ndarray | None = None
    """(place) how much brighter the whole strip has become, when no shift explains the change."""


class _Odometer:
    """Block matching against the strip of the last step. Each place along the line votes for the shifts that
    explain its change, so rails and floor, which stand still, have no say."""

    def __init__(self, cells: np.ndarray) -> None:
        shifts, slices = np.arange(-MAX_SHIFT, MAX_SHIFT + 1), np.arange(ACROSS)
        apart = abs(slices[:, None] - slices)
        self._sources = np.clip(slices - shifts[:, None], 0, ACROSS - 1)
        self._prior = 1 - SHIFT_PENALTY * abs(shifts)
        # Blurred, a fine pattern such as rollers cannot seem to run backward.
        self._blur = ((apart <= 1) / (apart <= 1).sum(1, keepdims=True)).astype(np.float32)
        self._window = (np.maximum(3 - apart, 0) / 9).astype(np.float32)
        self._across, self._along = np.ones(ACROSS, np.float32), np.ones(ALONG, np.float32)
        self._seen, self._key = cells, self._blur.dot(cells)
        self._shift = self._speed = 0  # the last shift voted for, and the last believed

    def step(self, cells: np.ndarray) -> _Step | None:
        """None until something has travelled about a cell, or changed in another way."""
        if np.count_nonzero(abs(cells - self._seen) > CHANGE) < MIN_COVER:
            return None
        self._seen, key, cells = cells, self._key, self._blur.dot(cells)
        change = cells - key
        weights = self._window.dot(np.minimum(np.maximum(abs(change) - CHANGE / 2, 0), CHANGE))
        errors = key.take(self._sources, axis=0)
        errors -= cells
        costs = np.einsum("sap,ap->sp", np.abs(errors, out=errors), weights)
        # On a shaded surface a change of light looks like a shift, so a shift must beat that too.
        relit = key * ((self._across.dot(cells) + 1) / (self._across.dot(key) + 1))
        still = np.minimum(costs[MAX_SHIFT], self._across.dot(abs(cells - relit) * weights))
        explained = np.maximum(still - costs, 0) / (still + MATCH_FLOOR)
        votes = np.square(np.square(explained)).dot(self._along)
        best = int((votes * self._prior).argmax())
        shift = best - MAX_SHIFT if votes[best] >= MIN_VOTES else 0
        before, self._shift = self._shift, shift
        if shift:
            self._key = cells
            # A lamp that goes out seems to leap from the strip, so a new speed has to be seen twice.
            if min(abs(shift), abs(shift - self._speed)) > MIN_LENGTH and shift * before <= 0:
                return _Step(0, explained[best])
            self._speed = shift
            return _Step(shift, explained[best])
        near = key.take(self._sources[MAX_SHIFT - 1 : MAX_SHIFT + 2], axis=0)
        if np.count_nonzero(_outside(cells, near) > CHANGE) < 3 * MIN_COVER:
            return None  # it may be the first part of a cell's travel
        self._key = cells
        change.sort(0)
        # What three quarters of the slices agree on: an item that jumps too far to be matched is not light.
        return _Step(0, explained[MAX_SHIFT], np.clip(0, change[ACROSS // 4], change[-1 - ACROSS // 4]))


class _Background:
    """Running averages of the slice on the line, each weighed by the travel over which it was seen."""

    def __init__(self, cells: np.ndarray) -> None:
        self._tones = np.tile(cells[_LINE], (_AVERAGES, 1))
        self._grains = np.tile(_grain(cells), (_AVERAGES, 1))
        self._weights = np.zeros(_AVERAGES)
        self._belt = self._matched = self._matched_for = 0
        self._spread = np.median(abs(cells[2:] - cells[:-2]), axis=0) / math.sqrt(2)
        self._motion = np.zeros(ALONG, np.float32)
        # A tone that a neighbouring place had is no news: the camera shakes.
        self._near = np.clip(np.arange(ALONG) + np.arange(-1, 2)[:, None], 0, ALONG - 1)

    def cover(self, cells: np.ndarray, step: _Step, elapsed_s: float) -> tuple[np.ndarray, float]:
        """The places on the line that are covered, and the evidence for them. It learns from the slice."""
        tone, grain, travel, belt = cells[_LINE], _grain(cells), abs(step.shift), self._belt
        if step.light is not None:
            self._tones += step.light
        self._motion = np.maximum(self._motion * (1 - FOLLOW_SLOWLY) ** travel, step.motion)
        limit = np.maximum(SPREADS * self._spread, CONTRAST)
        contrast = np.maximum(
            _outside(tone, self._tones.take(self._near, axis=1).swapaxes(0, 1)) / limit,
            (self._grains - grain) / np.maximum(GRAIN_LOSS * self._grains, CONTRAST),
        )
        covered = (contrast[belt] > 1) & (self._motion >= MIN_MOTION)
        places, residual = covered.nonzero()[0], tone - self._tones[belt]
        self._weights *= 1 - travel / MEMORY
        if len(places) < MIN_COVER:
            self._learn(belt, tone, grain, travel)
            self._weights[belt] += max(HEAD_START - self._weights[belt], 0) * min(elapsed_s / WAIT_S, 1)
            if travel:
                self._spread += FOLLOW_SLOWLY * (np.minimum(abs(residual), limit / 2) - self._spread)
            return places[:0], 0.0
        residual[places] = 0
        self._tones[belt] += FOLLOW_SLOWLY * residual
        self._challenge(((contrast > 1).sum(1) < MIN_COVER).tolist(), tone, grain, travel)
        return places, float(np.minimum(contrast[belt], 3).dot(covered))

    def adopt(self, cells: np.ndarray) -> None:
        self._tones[self._belt], self._grains[self._belt] = cells[_LINE], _grain(cells)

    def _challenge(self, fits: list[bool], tone: np.ndarray, grain: np.ndarray, travel: int) -> None:
        """What covers the line may be the belt itself, if the camera began on an item or was knocked."""
        rivals = sorted(set(range(_AVERAGES)) - {self._belt}, key=self._weights.item, reverse=True)
        rival = next((rival for rival in rivals if fits[rival]), rivals[-1])
        if not fits[rival]:
            self._tones[rival], self._grains[rival], self._weights[rival] = tone, grain, 0
        self._learn(rival, tone, grain, travel)
        if self._weights[rival] > HEAD_START / 2:
            # Items can fill more of the belt than their gaps do, but they have an outline and it has none.
            variation = abs(self._tones[:, 1:] - self._tones[:, :-1]).sum(1)
            odds = 2 ** min((variation[self._belt] - variation[rival]) / OUTLINE, 1)
            if self._weights[rival] * odds > TAKEOVER * self._weights[self._belt]:
                self._belt = rival

    def _learn(self, average: int, tone: np.ndarray, grain: np.ndarray, travel: int) -> None:
        self._tones[average] += FOLLOW * (tone - self._tones[average])
        self._weights[average] += travel
        self._matched_for = self._matched_for + travel if average == self._matched else 0
        self._matched = average
        if self._matched_for >= _GRAIN_SPAN:  # any sooner, the last item's edge would pass for grain
            self._grains[average] += 2 * FOLLOW_SLOWLY * (grain - self._grains[average])


@dataclass
class _Run:
    """Covered slices that may be one item."""

    began_t: float
    ended_t: float
    shortest: float
    """Any shorter, it is the tail of the item before, if it touches that or is much fainter."""
    touching: bool = False
    length: float = 0.0
    """Net travel, signed."""
    path: float = 0.0
    """Travel either way."""
    width: float = 0.0
    neck: float = math.inf
    evidence: float = 0.0
    edges: float = 0.0
    """The sum of `steps` measures of how its outline changes."""
    steps: int = 0
    covering: bool = True
    gap: float = 0.0

    def is_fragment(self) -> bool:
        return abs(self.length) < max(FRAGMENT * self.width, MIN_LENGTH)


class _Scan:
    """Cuts the stream of slices into runs, and judges each."""

    def __init__(self, strip: Strip) -> None:
        self._odometer, self._background = _Odometer(strip.cells), _Background(strip.cells)
        self._step_t = strip.t
        self._run: _Run | None = None
        self._tail = 0.0  # the `shortest` of a run that begins within `_tail_reach` of the last item
        self._tail_reach = 0.0
        self._evidence = 0.0  # for the last item

    def feed(self, strip: Strip) -> list[Crossing]:
        run, crossings = self._run, []
        if run and not run.covering and strip.t - run.ended_t > WAIT_S:
            crossings += self._close(run)
        elif run and not run.path and strip.t - run.began_t > WAIT_S:  # it never moved, so it is scenery
            self._background.adopt(strip.cells)
            self._run = None
        if step := self._odometer.step(strip.cells):
            places, evidence = self._background.cover(strip.cells, step, strip.t - self._step_t)
            self._step_t = strip.t
            if evidence:
                crossings += self._covered(strip, step.shift, int(places[0]), int(places[-1]), evidence)
            else:
                crossings += self._clear(strip.t, step.shift)
        return crossings

    def flush(self) -> list[Crossing]:
        run = self._run
        return self._close(run) if run and not (run.covering and run.is_fragment()) else []

    def _clear(self, t: float, shift: int) -> list[Crossing]:
        self._tail_reach -= abs(shift)
        if (run := self._run) is None:
            return []
        if run.covering:
            run.covering, run.ended_t = False, t
            run.length += shift / 2  # the edge passed at some time within the step
        run.gap += shift
        waits = run.is_fragment() and not run.touching and abs(run.gap) <= FRAGMENT * run.width
        return [] if waits else self._close(run)

    def _covered(self, strip: Strip, shift: int, first: int, last: int, evidence: float) -> list[Crossing]:
        t, run, width, crossings = strip.t, self._run, (last + 1 - first) * strip.pitch, []
        if run is None:
            run = _Run(t, t, self._tail if self._tail_reach > 0 else 0, length=-shift / 2)
        elif run.covering and shift:
            edges = _outline_edges(strip.cells, shift, first, last)
            whole = abs(run.length) >= max(PIECE * run.width, MIN_PIECE)
            seam = max(edges) > max(SEAM, SEAM_RATIO * run.edges / max(run.steps, 1))
            if whole and (seam or run.neck < NECK * min(width, run.width)):
                run.ended_t = t
                crossings = self._close(run)
                run = _Run(t, t, self._tail, touching=True, length=-shift / 2)
            elif abs(run.length) > 1.5:  # past its own front edge
                run.edges, run.steps = run.edges + sum(edges) / len(edges), run.steps + 1
                run.neck = min(run.neck, width) if whole else math.inf
        run.length += run.gap + shift
        run.path += abs(shift)
        run.evidence += evidence
        run.width, run.gap, run.covering, run.ended_t = max(run.width, width), 0, True, t
        self._run = run
        return crossings

    def _close(self, run: _Run) -> list[Crossing]:
        self._run = None
        crossed = abs(run.length) >= max(MIN_LENGTH, run.path / 2) and run.evidence >= MIN_EVIDENCE
        is_tail = abs(run.length) < run.shortest and (run.touching or run.evidence < self._evidence / 2)
        if is_tail or not crossed:
            return []
        self._evidence = run.evidence
        self._tail = max(PIECE * run.width, MIN_PIECE if run.covering else 0)
        self._tail_reach = FRAGMENT * run.width - abs(run.gap)
        return [Crossing(run.began_t, run.ended_t, 1 if run.length > 0 else -1)]


def _outside(values: np.ndarray, three: np.ndarray) -> np.ndarray:
    """How far `values` lie outside the range of `three`, which is (three, ...) like them."""
    first, second, third = three
    low, high = np.minimum(np.minimum(first, second), third), np.maximum(np.maximum(first, second), third)
    return np.maximum(values - high, low - values)


def _grain(cells: np.ndarray) -> np.ndarray:
    """(place) the median second difference across the line, which neither a slope nor one edge raises."""
    near = cells[_LINE - _GRAIN_SPAN : _LINE + _GRAIN_SPAN + 1]
    bends = abs(near[1:-1] - (near[2:] + near[:-2]) / 2)
    bends.sort(0)
    return bends[_GRAIN_SPAN - 1]


def _outline_edges(cells: np.ndarray, shift: int, first: int, last: int) -> list[float]:
    """For each slice that just passed, the weaker edge at an item's two sides. A label reaches neither."""
    passed = cells[_LINE - 1 + min(shift + 1, 0) : _LINE + 2 + max(shift - 1, 0)]
    edges = np.maximum(abs(passed[2:] - passed[1:-1]), abs(passed[2:] - passed[:-2])).tolist()
    sides = slice(max(first - 1, 0), first + 2), slice(last - 1, last + 2)
    return [min(max(edge[sides[0]]), max(edge[sides[1]])) for edge in edges]
