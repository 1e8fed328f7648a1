"""Finds one cycle of a script among slices, and reads its steps off the path."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.steps.alignment import GAP, align
from repcam.cycles.steps.script import Script
from repcam.events import Step


class Line:
    """The end of the cycle before, the cycle and the next, with a gap between each two."""

    def __init__(self, script: Script) -> None:
        states = np.arange(count := len(script.rows))
        self.script, self.first = script, count // 2 + 1
        """`first` is the place of the cycle's first state."""
        self.states = np.concatenate([states[count - count // 2 :], [GAP], states, [GAP], states, [GAP]])
        parts = np.where(self.states == GAP, GAP, script.part_of[self.states])
        is_edge = np.diff(parts, prepend=GAP, append=GAP) != 0
        self.tolls = np.where(is_edge, tuned.JUMP_AT_EDGE, tuned.JUMP).astype(np.float32)


class Reading:
    def __init__(
        self, line: Line, slices: np.ndarray, rows: np.ndarray, follows: bool, within: int = -1
    ) -> None:
        """If it `follows` a cycle, the slices begin where that ended. The one `within` is this cycle's."""
        self._script, skipped = line.script, (line.first - 1) * follows
        similarities = self._script.centred(rows) @ self._script.states.T
        starts, first = 1 if follows else line.first, line.first - skipped
        pin = within, first, first + len(self._script.rows)
        self._path = align(similarities, line.states[skipped:], line.tolls[skipped:], starts, pin)
        self._path -= first
        path, count = self._path, len(self._script.rows)
        # A unit that lacks its end, and then one that lacks its beginning, are one with rework.
        then = path[path > count] - count - 1
        if (
            len(then)
            and then.min() > tuned.REWORK * count
            and not self._has_end(path[(path >= 0) & (path < count)])
        ):
            path[path > count] -= count + 1
        own = np.flatnonzero((path >= 0) & (path < count))
        own = own[_without_asides(self._path[own], similarities[own, self._path[own]])]
        self._states, self.slices = self._path[own], slices[own]
        self.used = int(own[-1]) + 1 if len(own) else 0
        """How many of the slices lie before the cycle's end."""
        self.similarity = float(similarities[own, self._states].mean()) if len(own) else 0.0

    @property
    def is_legible(self) -> bool:
        """Whether the motion is like enough to the script for the path to mean anything.

        It takes more to blame a cycle, or to overrule the decoder with no steps to give.
        """
        if not self._script.parts:
            return self.similarity >= tuned.LONE and self.strayed < tuned.COVERED
        done = [part for part, _, _ in self._visits]
        steps = range(len(self._script.parts))
        is_two_cycles = all(done.count(part) > 1 for part in steps)
        return not is_two_cycles and self.similarity >= (tuned.LEGIBLE if done == list(steps) else tuned.LONE)

    @property
    def is_plainly_done(self) -> bool:
        """Whether most steps were done, the last among them, and so well that this alone makes a cycle."""
        done, steps = {part for part, _, _ in self._visits}, len(self._script.parts)
        return self.similarity >= tuned.LONE and 2 * len(done) > steps and steps - 1 in done

    @property
    def is_scant(self) -> bool:
        """Whether most of its steps are missing."""
        return self.used > 0 and 2 * len({part for part, _, _ in self._visits}) < len(self._script.parts)

    @property
    def is_half_done(self) -> bool:
        """Whether it breaks off well before the script's end."""
        return self.is_legible and self._states.max() < tuned.COVERED * len(self._script.rows)

    def is_over(self, still_s: float) -> bool:
        """Whether the cycle has been seen to its end, or else the next is well under way."""
        count, now = len(self._script.rows), self._path[-1] if len(self._path) else 0
        if self.strayed > tuned.STRAYED:  # what was left out may yet be done
            is_past = still_s > tuned.PAUSE_S
        else:
            is_past = still_s > tuned.REST_S or now >= count
        has_ended = is_past and self._has_end(self._states) and self._states[-1] >= count - 3
        return bool(has_ended or np.count_nonzero(self._path > count) > tuned.UNDER_WAY * count)

    @cached_property
    def strayed(self) -> float:
        """The share of the script that was left out, or done again."""
        moves = np.diff(self._states)
        return float(np.count_nonzero(~self._covered(self._states)) - moves[moves < 0].sum()) / len(
            self._script.rows
        )

    @property
    def has_slipped(self) -> bool:
        """For a cycle under way: whether the steps so far are plainly not the first ones, in their order."""
        done = [part for part, _, _ in self._visits]
        # Until a second step is done, the first may be aimless motion.
        return len(set(done)) > 1 and done != list(range(len(done)))

    @property
    def steps(self) -> tuple[Step, ...]:
        """As they were done. Each begins where the last ended."""
        began, ended = self.slices["began_t"].tolist(), self.slices["ended_t"].tolist()
        moving_s = np.append(0, np.cumsum(self.slices["ended_t"] - self.slices["began_t"])).tolist()
        steps: list[Step] = []
        for number, first, last in self._visits:
            part, began_t = self._script.parts[number], steps[-1].ended_t if steps else began[0]
            ended_t = ended[last - 1]
            if last < len(began) and part.is_sharp:
                ended_t = min(ended_t + part.after_s, began[last])
            elif last < len(began):  # small motions at its end may have been taken for the next state
                ended_t = max(
                    ended[last + np.argmax(self._states[last:] != self._states[last]) - 1] - part.before_s,
                    ended_t,
                )
            ended_t = max(ended_t, began_t)
            waiting_s = max(ended_t - began_t - (moving_s[last] - moving_s[first]), 0)
            steps.append(Step(part.name, began_t, ended_t, waiting_s))
        return tuple(steps)

    @cached_property
    def _visits(self) -> list[tuple[int, int, int]]:
        """Each step that was mostly done, with its first slice and the one after its last.

        Steps begin and end much alike, so the path may touch one that was not done. Such slices go to the
        next step if they look like a beginning, and else to the last.
        """
        script, states = self._script, self._states
        if not script.parts or not len(states):
            return []
        parts, sizes = script.part_of[states], np.array([part.states for part in script.parts])
        breaks = np.flatnonzero((np.diff(parts) != 0) | (np.diff(states) < -sizes[parts[1:]] / 2)) + 1
        middles, visits, since = sizes.cumsum() - sizes / 2, list[tuple[int, int, int]](), 0
        for first, last in pairwise([0, *breaks.tolist(), len(states)]):
            part = int(parts[first])
            if np.count_nonzero(self._covered(states[first:last])) >= tuned.DONE * sizes[part]:
                visits.append((part, since, since := last))
            elif visits and states[first:last].mean() >= middles[part]:
                visits[-1] = (*visits[-1][:2], since := last)
        return [*visits[:-1], (*visits[-1][:2], len(states))] if visits else []

    def _has_end(self, states: np.ndarray) -> bool:
        """Whether this part of the path has gone through the script's last states."""
        covered = self._covered(states)
        parts = self._script.parts
        return bool(covered[-(parts[-1].states if parts else len(covered) // 6) :].mean() > tuned.COVERED)

    def _covered(self, states: np.ndarray) -> np.ndarray:
        """The states that this part of the path was in, or slid over."""
        covered = np.zeros(len(self._script.rows), bool)
        covered[states] = covered[states[1:][np.diff(states) == 2] - 1] = True
        return covered


def _without_asides(states: np.ndarray, similarities: np.ndarray) -> slice:
    """Aimless motion beside a cycle can pass for its first or last step done twice, but it matches worse."""
    first, last = 0, len(states)
    for again in (np.flatnonzero(np.diff(states) < 0) + 1).tolist():
        before, after = similarities[:again].mean(), similarities[again:].mean()
        if states[again] <= states[0] + 2 and before < tuned.TWICE * after:
            first = again
        elif states[again - 1] >= states.max() - 2 and after < tuned.TWICE * before:
            last = min(last, again)
    return slice(first, max(last, first + 1))
