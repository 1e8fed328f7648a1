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
from repcam.cycles.steps.gaps import Gaps
from repcam.cycles.steps.reading import Reading
from repcam.cycles.steps.script import Script
from repcam.cycles.steps.turn import time_stroke
from repcam.cycles.steps.unshown import script_of_work
from repcam.cycles.steps.usual import Measures, Usual
from repcam.cycles.template import STATES
from repcam.cycles.track import Counted, Track
from repcam.events import Inside, Oddity

_LOOK_S = 0.4  # between looks at a cycle that has not been seen to end


class Inspector:
    def __init__(self, history: History, memory: Memory, tracks: Mapping[int, Track]) -> None:
        self._history, self._memory, self._tracks = history, memory, tracks
        self._followers: dict[Kept, Follower] = {}
        self._usuals: dict[Kept, Usual] = {}
        self._last: dict[int, Counted] = {}  # by mover
        self._given: dict[int, Span] = {}
        self._read: deque[Span] = deque(maxlen=32)  # the last that were read by a script
        self._waiting: dict[int, deque[Counted]] = {}
        self._due_t, self._due_frame = -math.inf, 0
        self.gaps = Gaps(history.began_t)

    def busy_t(self, mover: int) -> float:
        """When it last moved in a cycle that has been counted, and may still be going on."""
        follower = self._followers.get(waiting[0].kept) if (waiting := self._waiting.get(mover)) else None
        return follower.slicer.moved_t if follower else -math.inf

    def add(self, counted: Sequence[Counted], t: float, *, is_last: bool = False) -> Sequence[Counted]:
        """For each frame. Returns the cycles that are now known to have ended."""
        for one in counted:
            self._waiting.setdefault(one.span.mover, deque()).append(one)
            self._write_script(one)
        if is_due := counted or is_last or t >= self._due_t:
            self._due_t = t + _LOOK_S
            self._seek_units(math.inf if is_last else t)
        inspected = self._release(t, is_last) if is_due and self._waiting else ()
        if self._history.frame >= self._due_frame:  # before the history keeps only every other frame
            self._catch_up(t)
        return inspected

    def has_slipped(self, t: float) -> bool:
        """Whether a step of a cycle that has been seen from its start is already missing, or out of turn."""
        if not any(span.ended_t > self.gaps.last_t for span in self._given.values()):
            return False
        at_work = (self._followers.get(one.kept) for one in self._last.values())
        return any(one and one.script.parts and one.has_slipped(t) for one in at_work)

    def _is_known(self, one: Counted) -> bool:
        """Whether it lies within a cycle that has been read, as rework can look like another."""
        middle_t = self._history.seconds(one.edges[STATES // 2 :][:1])[0] if self._read else 0
        return any(
            span.began_t < middle_t < span.ended_t
            and span.mover == one.span.mover
            and (bool(span.inside.steps) or one.span.size < tuned.COVERED)
            for span in self._read
        )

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
                one, must_end = waiting[0], is_last or waiting[-1].kept is not waiting[0].kept
                inspected = [] if self._is_known(one) else self._inspect(one, t, must_end, is_last)
                if inspected is None:
                    break
                found += inspected
                waiting.popleft()
            if not waiting:
                del self._waiting[mover]
        judged = []
        for kept, group in groupby(found, lambda pair: pair[0].kept):
            pairs, usual = list(group), self._usuals.setdefault(kept, Usual())
            for (one, _), why in zip(pairs, usual.judge([measures for _, measures in pairs]), strict=True):
                is_plain = not (
                    why or one.span.inside.why or (one.span.inside.steps and self.gaps.lie_within(one.span))
                )
                judged.append(one if is_plain else self._odd(one, why))
        return judged

    def _odd(self, one: Counted, why: tuple[Oddity, ...]) -> Counted:
        span = one.span
        inside = span.inside._replace(why=tuple(dict.fromkeys((*span.inside.why, *why))))
        return one._replace(
            span=span._replace(inside=inside.unseen() if self.gaps.have_cut(span) else inside)
        )

    def _inspect(
        self, one: Counted, t: float, must_end: bool, is_last: bool
    ) -> list[tuple[Counted, Measures]] | None:
        """None while it may still go on, and empty if it has turned out to be no cycle."""
        kept, span, edges = one.kept, one.span, one.edges
        template, frames, strayed, stood_s = kept.template, edges[-1] - edges[0], 0.0, 0.0
        moved = float(self._history.motion(edges[::STATES])[0, AREA] @ template.focus)
        last = self._given.get(span.mover)
        if script := kept.script:
            follower = self._follower(kept, max(edges[0] - frames / 2, self._history.earliest(frames)))
            # A unit that lacks its last steps may be finished after any break.
            must_end |= not script.parts and t > max(span.ended_t, follower.slicer.moved_t) + span.pause_s
            if not (reading := follower.find(edges, t, must_end=must_end)):
                return None
            # The decoder can take half a cycle for a short one, but this one was still being done.
            if is_last and reading.is_half_done and t - reading.slices["ended_t"][-1] < tuned.PAUSE_S:
                return []
            # Where the script has just served well, what has few of its steps is aimless motion.
            if (
                reading.is_scant
                and last
                and last.inside.steps
                and not (one.is_sure or self.gaps.have_cut(span))
            ):
                return []
            if reading.is_legible:
                (span, stood_s), strayed = _read(span, script, reading), reading.strayed
                moved = span.size * script.moved
                self._read.append(span)
            else:
                span = span._replace(inside=Inside(planned=script.names).unseen())
            if follower.misfits >= tuned.USUAL_CYCLES // 2 and not kept.is_shown:  # the work has changed
                kept.script = None
                del self._followers[kept]
        elif template.turn:
            span = time_stroke(self._history, template, edges, span, moved, t)
        seconds = span.ended_t - span.began_t - stood_s
        if last and (span.began_t < last.began_t or span.ended_t < last.ended_t):  # cycles stay in order
            span = span.inspected(last.ended_t, max(span.ended_t, last.ended_t), span.inside.unseen())
        self._given[span.mover] = span
        for track in self._tracks.values() if self._followers else ():
            if track.kept is not kept and track.lane == span.mover and track.kept in self._followers:
                self._followers[track.kept].pass_over(span.ended_t)
        measures = Measures(
            math.log(moved + 1), math.log(seconds + 1e-3), one.similarity, strayed, frames, one.is_first
        )
        return [(Counted(kept, span, *one[2:]), measures)]


def _read(span: Span, script: Script, reading: Reading) -> tuple[Span, float]:
    """Also gives how long it stood half done, in rests that were longer than a bout waits."""
    steps, began, ended = reading.steps, reading.slices["began_t"], reading.slices["ended_t"]
    is_in_order = tuple(step.name for step in steps) == script.names
    inside = Inside(() if is_in_order else ("steps",), steps if script.parts else None, script.names)
    is_break = (rests_s := began[1:] - ended[:-1]) > span.pause_s
    span = span._replace(
        size=float(reading.slices["moved"].sum()) / script.moved,
        resumed_t=float(began[1:][is_break].max(initial=-math.inf)),
    )
    return span.inspected(float(began[0]), float(ended[-1]), inside), float(rests_s[is_break].sum())
