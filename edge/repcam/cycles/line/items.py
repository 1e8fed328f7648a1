"""Follows the stretches that cover the line from step to step, and judges which were items.

A run is the stretches of one item. It ends at a gap or, where items touch, at a seam or a neck in its
outline. Solid stretches that lie apart are runs of their own, which counts items abreast. Faint ones join
the run that is there, since a faint item shows only in pieces. A run counts if its net travel took it over
the line, and the sign of that travel is its side: light does not travel, and what backs off nets none.
"""

import math
import statistics
from collections import deque
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from repcam.config.schema import LINE_PAUSE_S
from repcam.cycles.line import parameters as tuned
from repcam.cycles.line.odometer import Step
from repcam.cycles.line.outlines import Stretch, seam
from repcam.motion.strip import ALONG, Strip


class Crossing(NamedTuple):
    began_t: float
    """When the item reached the line."""
    ended_t: float
    """When it left."""
    side: int
    """+1 if it went toward the normal (y2 - y1, x1 - x2), else -1."""
    speed: float = 0.0
    """In cells a second while it moved, or 0 if that is not known."""
    reach: float = 0.0
    """The share of the line from the first place that it covered to the last."""
    resumed_t: float = -math.inf
    """When it moved on, if it stood on the line for longer than a bout waits."""


@dataclass(eq=False)
class _Run:
    began_t: float
    ended_t: float
    place: Stretch
    """Where it last lay on the line."""
    after: "_Tail | None"
    length: float
    """Net travel, signed."""
    path: float = 0.0
    """Travel either way."""
    speeds: deque[float] = field(default_factory=lambda: deque(maxlen=64))
    resumed_t: float = -math.inf
    hull: tuple[int, int] = ALONG, 0
    unbroken: float = 0.0
    longest: float = 0.0
    """Travel since its last gap, and the most between two gaps."""
    width: float = 0.0
    neck: float = math.inf
    evidence: float = 0.0
    peak: float = 0.0
    """The most evidence in one step."""
    edges: float = 0.0
    """The sum of `steps` measures of how its outline changes."""
    steps: int = 0
    covering: bool = True
    gap: float = 0.0
    is_solid: bool = False
    beside: float = 0.0
    """The width of the widest run that has lain beside it."""
    touching: bool = False
    has_seam: bool = False
    moved_t: float = math.inf
    pieces: list["_Run"] = field(default_factory=list)
    """Before it, that touch it and may be parts of the same item."""
    is_train: bool = False
    """It touches items that have been counted."""

    def is_fragment(self) -> bool:
        return abs(self.length) < max(tuned.FRAGMENT * self.width, tuned.MIN_LENGTH)

    def absorb(self, earlier: "_Run") -> None:
        self.began_t, self.width = min(self.began_t, earlier.began_t), max(self.width, earlier.width)
        self.evidence, self.longest = self.evidence + earlier.evidence, max(self.longest, earlier.longest)
        self.hull = min(self.hull[0], earlier.hull[0]), max(self.hull[1], earlier.hull[1])
        self.speeds += earlier.speeds
        self.resumed_t = max(self.resumed_t, earlier.resumed_t)


@dataclass
class _Tail:
    """What may still belong to the last item."""

    place: Stretch
    shortest: float
    """Any shorter, a run is the tail of that item, if it touches it or is much fainter."""
    reach: float
    evidence: float


class Items:
    def __init__(self) -> None:
        self._runs: list[_Run] = []
        self._tails: list[_Tail] = []
        self._lengths: deque[float] = deque(maxlen=tuned.USUAL_OF)
        self._usual = math.inf

    @property
    def moved_t(self) -> float:
        return max((run.ended_t for run in self._runs if run.path), default=-math.inf)

    @property
    def lanes(self) -> int:
        """The solid items that lie on the line now."""
        return sum(run.covering and run.is_solid for run in self._runs)

    def expire(self, t: float) -> list[Crossing]:
        """Fragments wait only so long for the rest of their item."""
        return self._close_all(
            [run for run in self._runs if not run.covering and t - run.ended_t > tuned.WAIT_S]
        )

    def drop_scenery(self, t: float) -> bool:
        """Whether what covers the line has never moved."""
        if is_scenery := bool(self._runs) and all(
            not run.path and t - run.began_t > tuned.WAIT_S for run in self._runs
        ):
            self._runs.clear()
        return is_scenery

    def forget_pieces(self, t: float) -> None:
        """All that has passed has been counted in another way."""
        for run in self._runs:
            run.pieces, run.began_t, run.is_train = [], t, True

    def flush(self) -> list[Crossing]:
        return self._close_all(
            [run for run in self._runs if run.pieces or not (run.covering and run.is_fragment())]
        )

    def step(self, strip: Strip, step: Step, stretches: list[Stretch]) -> list[Crossing]:
        shift = step.travel
        owned = self._share_out(strip.t, shift, stretches)
        crossings = []
        for run in list(self._runs):
            own = owned.get(run, [])
            # What is left beside the belt when a whole item has gone is no part of it.
            if sum(one.evidence for one in own) > tuned.TRACE * run.peak * (not run.is_fragment()):
                near = (
                    [one for one in own if not run.is_solid or run.place.meets(one)] if len(own) > 1 else own
                )
                crossings += self._cover(run, strip, step, reduce(Stretch.joined, near or own))
            else:
                crossings += self._clear(run, strip.t, shift)
        if len(solid := [run for run in self._runs if run.covering and run.is_solid]) > 1:
            for run in solid:
                if not run.beside:  # its first faint slices may have had the other's too
                    run.width = (run.place.last + 1 - run.place.first) * strip.pitch
            for run in solid:
                run.beside = max(run.beside, *(other.width for other in solid if other is not run))
        if self._tails:
            for tail in self._tails:
                tail.reach -= abs(shift)
            self._tails = [tail for tail in self._tails if tail.reach > -abs(shift)]
        return crossings

    def _share_out(self, t: float, shift: float, stretches: list[Stretch]) -> dict[_Run, list[Stretch]]:
        owned: dict[_Run, list[Stretch]] = {}
        for stretch in (
            sorted(stretches, key=lambda one: not one.is_solid) if len(stretches) > 1 else stretches
        ):
            runs = [
                run
                for run in self._runs
                if run.place.meets(stretch) and (run.is_solid or not stretch.is_solid)
            ]
            if len(runs) > 1 and stretch.is_solid:  # they were two arms of one item
                runs.sort(key=lambda run: -run.path)
                for other in runs[1:]:
                    runs[0].absorb(other)
                    owned.setdefault(runs[0], []).extend(owned.pop(other, ()))
                    self._runs.remove(other)
            elif not runs and stretch.is_solid:
                runs = [
                    run
                    for run in self._runs
                    if not (run.is_solid and (run.covering or run.beside or run in owned))
                ]
            elif not runs and self._runs:
                if len(self._runs) > 1 or self._runs[0].beside:
                    continue
                runs = self._runs
            run = runs[0] if runs else self._begin(t, shift, stretch)
            if stretch.is_solid and not (run.is_solid and run.covering):
                run.is_solid, run.place = True, stretch
            owned.setdefault(run, []).append(stretch)
        return owned

    def _begin(self, t: float, shift: float, place: Stretch) -> _Run:
        tails = (tail for tail in reversed(self._tails) if tail.place.meets(place) or not place.is_solid)
        self._runs.append(run := _Run(t, t, place, next(tails, None), -shift / 2))
        return run

    def _clear(self, run: _Run, t: float, shift: float) -> list[Crossing]:
        if run.covering:
            run.covering, run.ended_t = False, t
            run.length += shift / 2  # the edge passed at some time within the step
        run.gap += shift
        is_short = run.is_fragment() and abs(run.length) < tuned.PIECE * self._usual
        waits = is_short and not run.touching and abs(run.gap) <= tuned.FRAGMENT * run.width
        return [] if waits else self._close_all([run])

    def _cover(self, run: _Run, strip: Strip, step: Step, place: Stretch) -> list[Crossing]:
        t, shift, width = strip.t, step.travel, (place.last + 1 - place.first) * strip.pitch
        # An item that reaches past the line shows no whole outline, and its print would pass for seams.
        if run.covering and abs(shift) > 0.2 and run.path and place.first > 0 and place.last < ALONG - 1:
            most, usual, middle = seam(
                strip.cells, round(shift + math.copysign(0.3, shift)), place.first, place.last
            )
            whole = abs(run.length) >= max(tuned.PIECE * run.width, tuned.MIN_PIECE)
            has_seam = most > max(tuned.SEAM, tuned.SEAM_RATIO * run.edges / max(run.steps, 1))
            if whole and (has_seam or run.neck < tuned.NECK * min(width, run.width)):
                run.ended_t, run.has_seam = t, has_seam and middle > tuned.SEAM / 2
                before, run = run, _Run(t, t, place, self._tail_of(run), -shift / 2, touching=True)
                run.moved_t = before.moved_t
                run.pieces, before.pieces = [*before.pieces, before], []
                run.is_solid, run.beside, run.is_train = before.is_solid, before.beside, before.is_train
                self._runs[self._runs.index(before)] = run
            elif abs(run.length) > 1.5:  # past its own front edge
                run.edges, run.steps = run.edges + usual, run.steps + 1
                run.neck = min(run.neck, width) if whole else math.inf
        if shift:
            if t - run.moved_t > LINE_PAUSE_S:
                run.resumed_t = t
            elif run.path:
                run.speeds.append(abs(shift) / (t - run.moved_t))
            run.moved_t = t
        run.hull = min(run.hull[0], place.first), max(run.hull[1], place.last)
        run.length += run.gap + shift
        run.path, run.unbroken = run.path + abs(shift), run.unbroken * run.covering + abs(shift)
        run.longest = max(run.longest, run.unbroken)
        run.evidence, run.peak = run.evidence + place.evidence, max(run.peak, place.evidence)
        run.width, run.gap, run.covering, run.ended_t, run.place = max(run.width, width), 0, True, t, place
        if not (run.pieces and (run.is_train or self._are_several(run))):
            return []
        pieces, run.pieces, run.is_train = run.pieces, [], True
        return [crossing for piece in pieces for crossing in self._judge(piece)]

    def _are_several(self, run: _Run) -> bool:
        """One item may have a waist or a band. So pieces count singly only if they are too long for one."""
        pieces = [*run.pieces, run]
        length, width = sum(abs(one.length) for one in pieces), max(one.width for one in pieces)
        if length > tuned.SEVERAL * self._usual or (len(pieces) > 2 and length > tuned.TRAIN * width):
            return True
        lengths = [abs(one.length) for one in pieces]
        are_alike = min(lengths) > tuned.ALIKE * max(lengths) and all(one.has_seam for one in run.pieces)
        return are_alike and length > tuned.SEVERAL * width and not self._lengths

    def _close_all(self, runs: list[_Run]) -> list[Crossing]:
        crossings = []
        for run in runs:
            self._runs.remove(run)
            for piece in run.pieces:
                run.absorb(piece)
                run.length, run.path = run.length + piece.length, run.path + piece.path
                run.after, run.touching = run.pieces[0].after, run.pieces[0].touching
            if crossed := self._judge(run):
                self._tails.append(self._tail_of(run))
            crossings += crossed
        return crossings

    def _tail_of(self, run: _Run) -> _Tail:
        shortest = max(tuned.PIECE * run.width, tuned.MIN_PIECE if run.covering else 0)
        return _Tail(run.place, shortest, tuned.FRAGMENT * run.width - abs(run.gap), run.evidence)

    def _judge(self, run: _Run) -> list[Crossing]:
        length, tail = abs(run.length), run.after
        crossed = (
            max(tuned.MIN_LENGTH, tuned.STRAIGHT * run.path) <= length
            and run.longest >= tuned.UNBROKEN
            and run.evidence >= tuned.MIN_EVIDENCE
        )
        is_tail = tail and length < tail.shortest and (run.touching or run.evidence < tail.evidence / 2)
        if is_tail or not crossed or run.width < tuned.SLIVER * run.beside:
            return []
        self._lengths.append(length)
        self._usual = statistics.median(self._lengths)
        speed, reach = statistics.median(run.speeds or [0.0]), (run.hull[1] + 1 - run.hull[0]) / ALONG
        return [Crossing(run.began_t, run.ended_t, 1 if run.length > 0 else -1, speed, reach, run.resumed_t)]
