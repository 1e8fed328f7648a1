"""Follows the stretches that cover the line from step to step, and shares them out among runs.

A run ends at a gap or, where items touch, at a seam or a neck in its outline. Solid stretches that lie apart
are runs of their own, which counts items abreast. Faint ones join the run that is there, since a faint item
shows only in pieces.
"""

import math
import statistics
from collections import deque
from functools import reduce

from repcam.config.schema import LINE_PAUSE_S
from repcam.cycles.line import parameters as tuned
from repcam.cycles.line.odometer import Step
from repcam.cycles.line.outlines import Stretch, seam
from repcam.cycles.line.runs import Crossing, Run, Tail
from repcam.motion.strip import ALONG, Strip


class Items:
    def __init__(self) -> None:
        self._runs: list[Run] = []
        self._tails: list[Tail] = []
        self._lengths: deque[float] = deque(maxlen=tuned.USUAL_OF)

    @property
    def covered_t(self) -> float:
        """When the line was last seen to be covered by something that travels."""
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

    def _share_out(self, t: float, shift: float, stretches: list[Stretch]) -> dict[Run, list[Stretch]]:
        owned: dict[Run, list[Stretch]] = {}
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

    def _begin(self, t: float, shift: float, place: Stretch) -> Run:
        tails = (tail for tail in reversed(self._tails) if tail.place.meets(place) or not place.is_solid)
        self._runs.append(run := Run(t, t, place, next(tails, None), -shift / 2))
        return run

    def _clear(self, run: Run, t: float, shift: float) -> list[Crossing]:
        if run.covering:
            run.covering, run.ended_t = False, t
            run.length += shift / 2  # the edge passed at some time within the step
        run.gap += shift
        is_short = run.is_fragment() and abs(run.length) < tuned.PIECE * self._usual_length()
        waits = is_short and not run.touching and abs(run.gap) <= tuned.FRAGMENT * run.width
        return [] if waits else self._close_all([run])

    def _cover(self, run: Run, strip: Strip, step: Step, place: Stretch) -> list[Crossing]:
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
                before, run = run, Run(t, t, place, run.tail(), -shift / 2, touching=True)
                run.moved_t = before.moved_t
                run.pieces, before.pieces = [*before.pieces, before], []
                run.is_solid, run.beside, run.is_train = before.is_solid, before.beside, before.is_train
                self._runs[self._runs.index(before)] = run
            elif abs(run.length) > 1.5:  # past its own front edge
                run.edges, run.steps = run.edges + usual, run.steps + 1
                run.neck = min(run.neck, width) if whole else math.inf
        if shift:
            if run.path and t - run.moved_t <= LINE_PAUSE_S:
                run.speeds.append(abs(shift) / (t - run.moved_t))
            run.moved_t = t
        run.hull = min(run.hull[0], place.first), max(run.hull[1], place.last)
        run.length, run.beyond = run.length + run.gap + shift, max(run.beyond, strip.beyond)
        run.path, run.unbroken = run.path + abs(shift), run.unbroken * run.covering + abs(shift)
        run.longest = max(run.longest, run.unbroken)
        run.evidence, run.peak = run.evidence + place.evidence, max(run.peak, place.evidence)
        run.width, run.gap, run.covering, run.ended_t, run.place = max(run.width, width), 0, True, t, place
        if not (run.pieces and (run.is_train or self._are_several(run))):
            return []
        pieces, run.pieces, run.is_train = run.pieces, [], True
        return [crossing for piece in pieces for crossing in self._judge(piece)]

    def _are_several(self, run: Run) -> bool:
        """One item may have a waist or a band. So pieces count singly only if they are too long for one."""
        pieces = [*run.pieces, run]
        length, width = sum(abs(one.length) for one in pieces), max(one.width for one in pieces)
        is_train = len(pieces) > 2 and length > tuned.TRAIN * width
        if is_train or length > tuned.SEVERAL * self._usual_length():
            return True
        lengths = [abs(one.length) for one in pieces]
        are_alike = min(lengths) > tuned.ALIKE * max(lengths) and all(one.has_seam for one in run.pieces)
        return are_alike and length > tuned.SEVERAL * width and not self._lengths

    def _close_all(self, runs: list[Run]) -> list[Crossing]:
        crossings = []
        for run in runs:
            self._runs.remove(run)
            for piece in run.pieces:
                run.absorb(piece)
                run.length, run.path = run.length + piece.length, run.path + piece.path
                run.after, run.touching = run.pieces[0].after, run.pieces[0].touching
            if crossed := self._judge(run):
                self._tails.append(run.tail())
            crossings += crossed
        return crossings

    def _judge(self, run: Run) -> list[Crossing]:
        if crossing := run.crossing():
            self._lengths.append(abs(run.length))
        return [crossing] if crossing else []

    def _usual_length(self) -> float:
        return statistics.median(self._lengths or [math.inf])
