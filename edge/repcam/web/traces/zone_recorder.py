"""Cuts one zone's stream of motion into episodes.

A bout's episode keeps the trace of its first cycles, since those are what started it. Motion outside bouts is
cut into spells, at a standstill or at a greatest length. A spell in which a rhythm is found is a near miss.
"""

import math
from collections import deque

from repcam.config.schema import ZoneConfig
from repcam.events import Cycle, Event, Start
from repcam.motion.trace import Trace
from repcam.pipeline import Pipeline
from repcam.training.rhythms import MARGIN_S, find_rhythms
from repcam.web.traces import reasons
from repcam.web.traces.episodes import Episode, Episodes, Kind, View
from repcam.web.traces.tape import Tape, pack

_KEPT_CYCLES, _KEPT_S = 12, (8.0, 120.0)
_STANDSTILL_S, _LONGEST_SPELL_S, _SHORTEST_SPELL_S = 4.0, 30.0, 2.0
_USUAL_S, _MOST_USUAL = 60.0, 3
_MOVING_CELLS = 2  # in the mean sample


class ZoneRecorder:
    def __init__(self, zone: ZoneConfig, pipeline: Pipeline, view: View, episodes: Episodes) -> None:
        self.zone, self.pipeline, self.view = zone, pipeline, view
        self.tape, self.offset = Tape(), 0.0
        """From a frame's time to `time.monotonic`."""
        self._episodes = episodes
        self._bout: Episode | None = None
        self._moved: tuple[float, float] | None = None
        self._free_from_s = 0.0
        self._usuals: dict[int, tuple[float, bytes]] = {}  # by template, with when each was seen
        self._lone: deque[tuple[int, Episode]] = deque(maxlen=8)  # odd cycles that wait for a usual one

    def add(self, piece: Trace) -> None:
        self.tape.add(piece)
        if len(piece.cells) >= _MOVING_CELLS * len(piece.moments) and not self._bout:
            first_s = self._moved[0] if self._moved else max(float(piece.times[0]), self._free_from_s)
            self._moved = first_s, self.tape.end_s
        self._settle()

    def tell(self, event: Event) -> None:
        if isinstance(event, Start):
            if self._moved:
                self._end_spell(self._moved[0], min(self._moved[1], event.began_t - MARGIN_S))
            self._episodes.withdraw_misses(self.zone.name, event.began_t)
            self._bout = self._episode("bout", event.began_t, event.t, reasons.why_started(event, self.zone))
            self._bout.activity, self._bout.running = event.activity, True
            self._episodes.add(self._bout)
        elif bout := self._bout:
            bout.cycles, bout.ended_t = event.count, event.ended_t
            if isinstance(event, Cycle):
                self._compare(event)
            else:
                self._keep(bout)
                bout.running, self._bout, self._free_from_s = False, None, event.t

    def _compare(self, cycle: Cycle) -> None:
        """An odd cycle is kept with a usual one of its template: a recent one, or else the next."""
        kept_t, usual = self._usuals.get(cycle.template, (-math.inf, b""))
        if cycle.inferred or self.zone.line or not (cycle.odd or not 0 <= cycle.t - kept_t < _USUAL_S):
            return
        if not (trace := self.tape.cut(cycle.began_t, cycle.ended_t)) or not len(trace.cells):
            return
        trace = trace.between(
            trace.times[trace.offsets.searchsorted(1) - 1], math.inf
        )  # less the rest before it
        if cycle.odd:
            episode = self._episode("odd", cycle.began_t, cycle.ended_t, reasons.why_odd(cycle))
            episode.activity, episode.usual = cycle.activity, usual
            episode.keep(trace)
            self._episodes.add(episode)
            self._lone += [] if usual else [(cycle.template, episode)]
            return
        self._usuals[cycle.template] = cycle.t, (usual := pack(trace))
        self._usuals = dict(sorted(self._usuals.items(), key=lambda one: one[1][0])[-_MOST_USUAL:])
        while self._lone:
            template, episode = self._lone.pop()
            episode.usual = usual if template == cycle.template else b""

    def _settle(self) -> None:
        now_s = self.tape.end_s
        if bout := self._bout:
            length_s = now_s - bout.began_t
            if length_s > _KEPT_S[1] or (length_s > _KEPT_S[0] and bout.cycles >= _KEPT_CYCLES):
                self._keep(bout)
        elif self._moved:
            first_s, last_s = self._moved
            if now_s - last_s >= _STANDSTILL_S or now_s - first_s >= _LONGEST_SPELL_S:
                self._end_spell(first_s, last_s)

    def _keep(self, bout: Episode) -> None:
        if not bout.trace and (trace := self.tape.cut(bout.began_t - MARGIN_S, bout.ended_t + MARGIN_S)):
            bout.keep(trace)
            self._episodes.trim()
            self._offer(bout)

    def _offer(self, episode: Episode) -> None:
        if not self.zone.only_counts:
            self._episodes.on_rhythm(episode)

    def _end_spell(self, first_s: float, last_s: float) -> None:
        self._moved = None
        trace = self.tape.cut(max(first_s - 1, self._free_from_s), last_s + MARGIN_S)
        if trace is None or last_s - first_s <= _SHORTEST_SPELL_S:
            return
        rhythms = find_rhythms(trace)
        for rhythm in rhythms:
            part = trace.between(rhythm.start_s - MARGIN_S, rhythm.end_s + MARGIN_S)
            why = reasons.why_missed(rhythm, self.zone, self.pipeline.explanations())
            episode = self._episode("miss", rhythm.start_s, rhythm.end_s, why)
            episode.cycles = rhythm.cycles
            episode.keep(part)
            self._episodes.add(episode)
            self._offer(episode)
        if not rhythms:
            episode = self._episode("stir", first_s, last_s, reasons.why_no_rhythm(self.zone))
            episode.keep(trace)
            self._episodes.add(episode)

    def _episode(self, kind: Kind, began_t: float, ended_t: float, why: str) -> Episode:
        return Episode(kind, self.zone.name, self.view, began_t, ended_t, why, began_at=self.offset + began_t)
