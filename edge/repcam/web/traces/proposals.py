"""Proposes a zone for each place where a kept template has counted.

Once a template has lasted, its next cycle is cut from the tape. That gives the box and a replay, which then
stay as they are. A rhythm within that cycle is offered too, and so is the rhythm of its runs, since only the
user knows whether she means the box or the arm that fills it.
"""

import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from repcam.config.schema import MIN_SIDE, Config
from repcam.cycles.memory import Kept, Memory
from repcam.cycles.parameters import FAINT, MEANT_WITHIN
from repcam.cycles.template import Template
from repcam.motion.trace import COLUMN, ROW, Trace
from repcam.rect import WHOLE_FRAME, Rect
from repcam.training.rhythms import longest_rhythm
from repcam.web.traces.replay import heat
from repcam.web.traces.scout import Scout
from repcam.web.traces.tape import LONGEST_S, Tape, only, pack
from repcam.web.traces.zone_recorder import ZoneRecorder

_LASTED_S = 30.0  # a step of a longer cycle has mostly given way to that by then
_SHORTEST_REPLAY_S, _TRIED_CYCLES = 3.0, 4
_ROOM = 0.04  # of the picture, on each side
_STRAY = 0.01  # of a mover's motion, left out on each side
_SAME_PLACE = 0.5  # of the smaller box
_EVEN_RUNS = 0.15


class Choice(NamedTuple):
    """One cycle that a zone could count."""

    id: str
    cycle_s: float
    trace: bytes


class Proposal(NamedTuple):
    rect: Rect
    choices: list[Choice]
    """The longest first."""


@dataclass
class _Counted:
    """When a template has counted, as seen at the turns."""

    first_s: float
    last_s: float
    cycles: int
    runs_s: tuple[float, ...] = ()
    """When the last three runs began, each after a pause."""

    def goes_on(self, kept: Kept, now_s: float) -> bool:
        self.first_s = min(self.first_s, now_s)
        if kept.cycles == self.cycles:
            return False
        if now_s - self.last_s > 2 * kept.template.period_s + 1:
            self.runs_s = *self.runs_s[-2:], now_s
        self.last_s, self.cycles = now_s, kept.cycles
        return True

    def run_s(self) -> float | None:
        """From one run to the next, if they come evenly."""
        gaps = np.diff(self.runs_s)
        is_even = len(gaps) == 2 and np.ptp(gaps) < _EVEN_RUNS * gaps.mean() and gaps.max() < LONGEST_S
        return float(gaps.mean()) if is_even else None


class Proposals:
    """One thread takes the turns, and any may read."""

    def __init__(self) -> None:
        self.scout = Scout()
        self._seen: dict[Kept, _Counted] = {}
        self._found: dict[Kept, Proposal] = {}

    def turn(self, config: Config, zones: Iterable[ZoneRecorder]) -> None:
        whole = [(one.pipeline.memory, one.tape) for one in zones if one.zone.rect == WHOLE_FRAME]
        known = [self._found[one].rect for memory, _ in whole for one in memory.kept if one in self._found]
        self.scout.catch_up(config, known)
        sources: list[tuple[Memory, Tape]] = [*whole, (self.scout.memory, self.scout.tape)]
        seen, found = {}, {}
        for kept, tape in [(kept, tape) for memory, tape in sources for kept in memory.kept]:
            counted = seen[kept] = self._seen.get(kept) or _Counted(tape.end_s, tape.end_s, kept.cycles)
            has_lasted = kept.is_whole or tape.end_s - counted.first_s > _LASTED_S
            is_due = counted.goes_on(kept, tape.end_s) and has_lasted
            if proposal := self._found.get(kept) or (is_due and _proposal(kept.template, tape)):
                found[kept] = _with_runs(proposal, counted.run_s(), tape)
        self._seen, self._found = seen, {one: found[one] for one in (*self._found, *found) if one in found}

    def zones(self, config: Config) -> list[Proposal]:
        """From left to right, for the places that have no zone yet."""
        drawn = [one.rect for one in (*config.zones, *config.ignore) if one.rect != WHOLE_FRAME]
        places: list[Proposal] = []
        for one in self._found.values():  # the oldest first, so that a later one moves no box
            same = [place for place in places if _overlap(one.rect, place.rect) > _SAME_PLACE]
            if not same and all(_overlap(one.rect, rect) < _SAME_PLACE for rect in drawn):
                places.append(Proposal(one.rect, list(one.choices)))
            elif len(same) == 1:
                same[0].choices.extend(new for new in one.choices if _is_new(new, same[0].choices))
                same[0].choices.sort(key=lambda choice: -choice.cycle_s)
        return sorted(places, key=lambda place: place.rect)

    def find(self, wanted: str) -> Choice | None:
        return next(
            (one for place in self._found.values() for one in place.choices if one.id == wanted), None
        )


def _proposal(template: Template, tape: Tape) -> Proposal | None:
    """Just after a cycle of this template."""
    period_s, now_s = template.period_s, tape.end_s
    shown_s = period_s * np.ceil(_SHORTEST_REPLAY_S / period_s) + 1
    if not (trace := tape.cut(now_s - _TRIED_CYCLES * shown_s)):
        return None
    area = template.lattice.at(
        template.area, *((np.indices(trace.grid).reshape(2, -1).T + 0.5) / trace.grid).T
    )
    trace = _within(trace, (area > FAINT * area.max()).reshape(trace.grid))
    if not len((shown := trace.between(now_s - shown_s, now_s)).cells):
        return None
    choices = [_choice(shown, period_s)]
    for ended_s in now_s - period_s / 2 * np.arange(2 * _TRIED_CYCLES - 1) if template.loops > 2 else ():
        step = longest_rhythm(part := trace.between(ended_s - period_s, ended_s))
        if step and step.cycle_s * MEANT_WITHIN < period_s:
            choices.append(_choice(part.between(step.start_s, step.end_s), step.cycle_s))
            break
    return Proposal(_box(shown), choices)


def _with_runs(proposal: Proposal, run_s: float | None, tape: Tape) -> Proposal:
    """The box grows to all the motion that joins it, since what happens between runs marks the long cycle."""
    if not run_s or run_s < MEANT_WITHIN * proposal.choices[0].cycle_s:
        return proposal
    if not (trace := tape.cut(tape.end_s - run_s)):
        return proposal
    is_own = _joined(heat(trace) > 0, proposal.rect)
    if not len((trace := _within(trace, is_own)).cells):
        return proposal
    return Proposal(_box(trace), [_choice(trace, run_s), *proposal.choices])


def _joined(has_moved: np.ndarray, rect: Rect) -> np.ndarray:
    """The cells that moved and are joined to `rect` by others. OpenCV would add 16 MB to the daemon."""
    own, size = np.zeros_like(has_moved), -1
    own[rect.slices(*own.shape)] = has_moved[rect.slices(*own.shape)]
    while size != (size := int(own.sum())):
        own = has_moved & np.lib.stride_tricks.sliding_window_view(np.pad(own, 1), (3, 3)).any(axis=(2, 3))
    return own


def _within(trace: Trace, is_own: np.ndarray) -> Trace:
    return only(trace, is_own[trace.cells[:, ROW], trace.cells[:, COLUMN]])


def _box(trace: Trace) -> Rect:
    motion = heat(trace)
    (left, right), (top, bottom) = _span(motion.sum(axis=0)), _span(motion.sum(axis=1))
    return Rect(left, top, right, bottom)


def _choice(trace: Trace, cycle_s: float) -> Choice:
    return Choice(secrets.token_hex(6), float(f"{cycle_s:.2g}"), pack(trace))


def _is_new(choice: Choice, known: Sequence[Choice]) -> bool:
    return not any(1 / MEANT_WITHIN < choice.cycle_s / one.cycle_s < MEANT_WITHIN for one in known)


def _span(motion: np.ndarray) -> tuple[float, float]:
    running = motion.cumsum()
    first, last = running.searchsorted(running[-1] * np.array([_STRAY, 1 - _STRAY])).tolist()
    low, high = first / len(motion) - _ROOM, (last + 1) / len(motion) + _ROOM
    return round(min(max(low, 0), 1 - MIN_SIDE), 2), round(max(min(high, 1), MIN_SIDE), 2)


def _overlap(one: Rect, other: Rect) -> float:
    shares = (part for part in (one.within(other), other.within(one)) if part)
    return max(((part.right - part.left) * (part.bottom - part.top) for part in shares), default=0.0)
