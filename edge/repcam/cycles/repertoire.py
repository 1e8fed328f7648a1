"""A zone's kept templates at work: each has a slot in the decoder, counts cycles, and learns from them."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.decoder import Decoder
from repcam.cycles.evidence import weigh
from repcam.cycles.fold import Fold
from repcam.cycles.history import History
from repcam.cycles.memory import MOST_TEMPLATES, Kept, Memory
from repcam.cycles.template import STATES, Template
from repcam.cycles.track import Counted, Track
from repcam.cycles.trellis import PASS
from repcam.cycles.turning import Turning

_RUNS = 32


class Run(NamedTuple):
    """The positions of cycles that one template has counted, with nothing between them."""

    kept: Kept
    began: float
    ended: float
    is_sure: bool


class Repertoire:
    def __init__(self, history: History, memory: Memory, least_score: float) -> None:
        """A young template is withdrawn if its cycles' score against swaying falls below `least_score`."""
        self._history, self._memory, self._least_score = history, memory, least_score
        self.decoder = Decoder(history, MOST_TEMPLATES + sum(kept.is_shown for kept in memory.kept))
        self._turning = Turning(memory)
        self.tracks: dict[int, Track] = {}
        """By slot."""
        self.runs: deque[Run] = deque(maxlen=_RUNS)
        for kept in memory.kept:
            self._follow(kept, 0)

    def count(self, passes: np.ndarray) -> list[Counted]:
        """Of those that the decoder has given out."""
        counted, tracks = [], [self.tracks[slot] for slot in passes["slot"].tolist()]
        ways_back = []
        for one, track in zip(passes, tracks, strict=True):
            times = self._history.seconds(one["edges"]).tolist()
            counted.append(track.add(one, times, self._turning.net(track.kept)))
            run = Run(track.kept, one["edges"][0], one["edges"][-1], counted[-1].span.match > tuned.SURE)
            if track.sure > 1 and self.runs and self.runs[-1].kept is track.kept:
                run = run._replace(began=self.runs.pop().began)
            self.runs.append(run)
            self._memory.use(track.kept)
            if back := self._turning.way_back(track.kept):
                ways_back.append((back, track))
        for track, last in dict(zip(tracks, counted, strict=True)).items():
            self._review(track)
            self.decoder.expect(track.slot, last.span.pause_s, track.warm_s)
        for back, track in ways_back:
            if not self._memory.spare():
                self._memory.kept.insert(0, back)
                self._follow(back, 0, track.slot)
        return counted

    def explained(self, t: float) -> list[Run]:
        """The runs, and the cycles that seem to be under way."""
        runs, samples = list(self.runs), self.decoder.slots["samples"]
        for track in self.tracks.values():
            if track.last and t < track.last.ended_t + track.last.pause_s:
                one = track.passes[-1]
                if 0 <= samples[track.slot] - one["sample"] < 1.5 * STATES:
                    runs.append(Run(track.kept, one["edges"][-1], self._history.frame, is_sure=True))
        return runs

    def add(self, kept: Kept, position: float, steps: Sequence[Kept] = ()) -> None:
        """It counts from this position on, in the place of its `steps`."""
        for step in steps:
            self._drop(step)
        if old := self._memory.spare():
            self._drop(old)
        self._memory.kept.append(kept)
        self._follow(kept, position, self._free_slot())

    def _free_slot(self) -> int:
        return min(set(range(len(self.decoder.slots))) - self.tracks.keys())

    def _follow(self, kept: Kept, position: float, at_work: int | None = None) -> None:
        """In the lane of its mover. The slot `at_work` is taken to have just had a pass."""
        free, rivals, slot = set(range(len(self.decoder.slots))), self.near(kept.template), self._free_slot()
        lane = rivals[0].lane if rivals else min(free - {one.lane for one in self.tracks.values()})
        self.tracks[slot] = Track(kept, slot, lane)
        self.decoder.put(slot, kept.template, lane)
        position = max(position, self.decoder.lanes[lane]["counted"] if rivals else 0)
        self.decoder.rewind(lane, position, at_work)

    def near(self, template: Template) -> list[Track]:
        """Those of the same mover."""
        return [track for track in self.tracks.values() if track.kept.template.shares_place(template)]

    def _drop(self, kept: Kept) -> None:
        self._memory.kept.remove(kept)
        slot = next(slot for slot, track in self.tracks.items() if track.kept is kept)
        lane, self.decoder.slots["lane"][slot] = self.tracks.pop(slot).lane, -1
        self.decoder.rewind(lane, max(self.decoder.lanes[lane]["counted"], self._history.earliest(0)))

    def _review(self, track: Track) -> None:
        """A young template learns from its cycles, and so does one from which the work has drifted."""
        kept, template, is_young = track.kept, track.kept.template, track.kept.cycles <= tuned.YOUNG
        if (
            kept.is_doubted
            or track.spell < 4
            or track.unreviewed < (max(2, kept.cycles // 3) if is_young else 3)
        ):
            return
        recent = list(track.passes)[-min(track.spell, tuned.YOUNG if is_young else tuned.LOOK_BACK) :]
        match = sum(one["similarity"] for one in recent[-3:]) / 3 / template.likeness
        if not is_young and match > tuned.WORN:
            return
        track.unreviewed, earliest = 0, self._history.earliest(template.frames)
        if len(recent := [one for one in recent if one["edges"][0] >= earliest]) < 3:
            return
        fold = Fold(self._history, np.array(recent, PASS), template)
        may_sway = not kept.is_shown and template.loops < 3
        is_on_trial = may_sway and is_young and len(recent) >= tuned.LOOK_BACK
        if is_on_trial and weigh(fold).evidence.against(tuned.SWAY) < self._least_score:
            self._drop(kept)
        elif fold.template.likeness > tuned.SURE * template.likeness:
            kept.template = fold.template if kept.anchor is None else fold.template.in_step_with(kept.anchor)
            self.decoder.put(track.slot, kept.template, track.lane)
