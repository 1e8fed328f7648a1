"""Counted cycles in; the same cycles out, each with what went on inside it."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import groupby

from repcam.cycles import parameters as tuned
from repcam.cycles.history import RING, History
from repcam.cycles.lattice import AREA
from repcam.cycles.memory import Kept, Memory
from repcam.cycles.span import Span
from repcam.cycles.steps.follower import Follower
from repcam.cycles.steps.reading import Reading
from repcam.cycles.steps.script import Script
from repcam.cycles.steps.turn import time_stroke
from repcam.cycles.steps.unshown import script_of_work
from repcam.cycles.steps.usual import Measures, Usual
from repcam.cycles.template import STATES
from repcam.cycles.track import Counted, Track
from repcam.events import Inside, Oddity

_CUT_S = 0.5  # a cycle that comes this near to a time without a picture may have been cut by it
_LOOK_S = 0.4  # between looks at a cycle that has not been seen to end


class Inspector:
    def __init__(self, history: History, memory: Memory, tracks: Mapping[int, Track]) -> None:
        self._history, self._memory, self._tracks = history, memory, tracks
        self._followers: dict[Kept, Follower] = {}
        self._usuals: dict[Kept, Usual] = {}
        self._last: dict[int, Counted] = {}  # by mover
        self._given: dict[int, Span] = {}
        self._waiting: dict[int, deque[Counted]] = {}
        self._due_t, self._due_frame = -math.inf, 0
        self._unseen = history.began_t, history.began_t  # the last time without a picture

    def is_waiting(self, mover: int) -> bool:
        """Whether a cycle of this mover has been counted, and may still be going on."""
        return mover in self._waiting

    def add(self, counted: Sequence[Counted], t: float, *, is_last: bool = False) -> Sequence[Counted]:
        """For each frame. Returns the cycles that are now known to have ended."""
        for one in counted:
            if not self._is_known(one):
                self._waiting.setdefault(one.span.mover, deque()).append(one)
                self._write_script(one)
        if is_due := counted or is_last or t >= self._due_t:
            self._due_t = t + _LOOK_S
            self._seek_units(math.inf if is_last else t)
        if is_last or self._unseen[1] == math.inf:
            self._unseen = (t, math.inf) if is_last else (self._unseen[0], t)
        inspected = self._release(t, is_last) if is_due and self._waiting else ()
        if self._history.frame >= self._due_frame:  # before the history keeps only every other frame
            self._catch_up(t)
        return inspected

    def has_slipped(self, t: float) -> bool:
        """Whether a step of a cycle under way is already missing, or out of turn."""
        return any(one.has_slipped(t) for one in self._followers.values() if one.script.parts)

    def _is_known(self, one: Counted) -> bool:
        return one.kept in self._followers and self._followers[one.kept].has_found(one.edges, one.span.size)

    def _seek_units(self, t: float) -> None:
        """Where steps were shown, they tell a unit more surely than the decoder can."""
        for track in self._tracks.values() if self._followers else ():
            follower = self._followers.get(track.kept)
            if follower and follower.script.parts and track.lane not in self._waiting:
                rest_s = max(2 * tuned.LAG * track.kept.template.step_s, tuned.PAUSE_S)
                if (edges := follower.overlooked(t, rest_s)) is not None:
                    self._waiting[track.lane] = deque([track.stand_in(edges, self._history.seconds(edges))])

    def _catch_up(self, t: float) -> None:
        self._due_frame, kept = self._history.frame + RING // 2, self._memory.kept
        self._usuals = {one: self._usuals[one] for one in kept if one in self._usuals}
        self._followers = {one: self._followers[one] for one in kept if one in self._followers}
        for one in kept:
            # The others read what they need of the history when they next count.
            is_at_work = any(last.kept is one for last in self._last.values())
            if one.script and (one.script.parts or is_at_work):
                self._follower(one, max(self._history.frame - RING // 2, 0)).slicer.read(t)
            else:
                self._followers.pop(one, None)

    def _follower(self, kept: Kept, position: float) -> Follower:
        if kept not in self._followers:
            assert kept.script
            self._followers[kept] = Follower(self._history, kept.script, position)
        return self._followers[kept]

    def _write_script(self, new: Counted) -> None:
        """Work of several movements gets one from its first two cycles in a row."""
        last, self._last[new.span.mover] = self._last.get(new.span.mover), new
        kept, template = new.kept, new.kept.template
        if kept.script or not (last and last.kept is kept and template.has_movements):
            return
        is_at_hand = last.edges[0] >= self._history.earliest(template.frames)
        if is_at_hand and new.edges[0] - last.edges[-1] < (1 - tuned.COVERED) * template.frames:
            kept.script = script_of_work(self._history, template.focus, last.edges, new.edges)

    def _release(self, t: float, is_last: bool) -> list[Counted]:
        found = list[tuple[Counted, Measures]]()
        for mover, waiting in list(self._waiting.items()):
            while waiting:
                if not (
                    pair := self._inspect(waiting[0], t, is_last or waiting[-1].kept is not waiting[0].kept)
                ):
                    break
                found.append(pair)
                waiting.popleft()
                while waiting and self._is_known(waiting[0]):
                    waiting.popleft()
            if not waiting:
                del self._waiting[mover]
        judged = []
        for kept, group in groupby(found, lambda pair: pair[0].kept):
            pairs, usual = list(group), self._usuals.setdefault(kept, Usual())
            for (one, _), why in zip(pairs, usual.judge([measures for _, measures in pairs]), strict=True):
                judged.append(self._odd(one, why) if why or one.span.inside.why else one)
        return judged

    def _odd(self, one: Counted, why: tuple[Oddity, ...]) -> Counted:
        span, (since_t, until_t) = one.span, self._unseen
        inside = span.inside._replace(why=tuple(dict.fromkeys((*span.inside.why, *why))))
        is_cut = since_t - _CUT_S < span.ended_t and span.began_t < until_t + _CUT_S
        return one._replace(span=span._replace(inside=inside.unseen() if is_cut else inside))

    def _inspect(self, one: Counted, t: float, must_end: bool) -> tuple[Counted, Measures] | None:
        kept, span, edges = one.kept, one.span, one.edges
        template, frames, strayed = kept.template, edges[-1] - edges[0], 0.0
        moved = float(self._history.motion(edges[::STATES])[0, AREA] @ template.focus)
        if kept.script:
            follower = self._follower(kept, max(edges[0] - frames / 2, self._history.earliest(frames)))
            must_end |= t > span.ended_t + span.pause_s and t > follower.slicer.moved_t + span.pause_s
            if not (reading := follower.find(edges, t, must_end=must_end)):
                return None
            if reading.is_legible:
                moved = float(reading.slices["moved"].sum())
                span, strayed = _read(span, kept.script, reading), reading.strayed
            else:
                span = span._replace(inside=Inside(planned=kept.script.names).unseen())
            if follower.misfits >= tuned.USUAL_CYCLES // 2 and not kept.is_shown:  # the work has changed
                kept.script = None
                del self._followers[kept]
        elif template.turn:
            span = time_stroke(self._history, template, edges, span, moved, t)
        seconds, last = span.ended_t - span.began_t, self._given.get(span.mover)
        if last and (span.began_t < last.began_t or span.ended_t < last.ended_t):  # cycles stay in order
            span = span.inspected(last.ended_t, max(span.ended_t, last.ended_t), span.inside.unseen())
        self._given[span.mover] = span
        measures = Measures(
            math.log(moved + 1), math.log(seconds + 1e-3), one.similarity, strayed, frames, one.is_first
        )
        return Counted(kept, span, *one[2:]), measures


def _read(span: Span, script: Script, reading: Reading) -> Span:
    steps, slices = reading.steps, reading.slices
    is_in_order = tuple(step.name for step in steps) == script.names
    inside = Inside(() if is_in_order else ("steps",), steps if script.parts else None, script.names)
    span = span._replace(size=float(slices["moved"].sum()) / script.moved)
    return span.inspected(float(slices["began_t"][0]), float(slices["ended_t"][-1]), inside)
