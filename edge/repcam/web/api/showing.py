"""Showing a cycle: a recording, the cuts that are suggested for it, and its marks."""

import secrets
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from bottle import Bottle
from msgspec import Meta, Struct

from repcam.bundle.clips import MOST_SHOWN, MOST_STEPS
from repcam.config.schema import LONGEST_CYCLE_S
from repcam.errors import InputError
from repcam.training.cuts import suggest_cuts
from repcam.training.marks import checked_steps
from repcam.web.api import Json
from repcam.web.bodies import read_json
from repcam.web.refusal import RefusalError
from repcam.web.teaching.jobs import Bout, Shown
from repcam.web.teaching.take import recording, with_motion
from repcam.web.teaching.teacher import Teacher
from repcam.web.traces.episodes import View
from repcam.web.traces.replay import replay
from repcam.web.traces.tape import pack, unpack

LONGEST_S = 1800.0
_COLUMNS = 600  # of the timeline

_Cycle = tuple[float, float]


class _Zone(Struct):
    zone: str


class _Cuts(Struct):
    id: str
    cycle: _Cycle


class _Marks(Struct):
    id: str
    activity: str
    cycles: Annotated[list[_Cycle], Meta(min_length=1, max_length=MOST_SHOWN)]
    steps: list[tuple[str, float]] = []


class _Recording(NamedTuple):
    zone: str
    view: View
    bout: Bout
    seconds: float


class Showing:
    def __init__(self, teacher: Teacher) -> None:
        self._teacher = teacher
        self._last: _Recording | None = None

    def route(self, app: Bottle) -> None:
        app.post("/api/show/record", callback=lambda: self._record(read_json(_Zone).zone))
        app.get("/api/show/recording", callback=self._describe)
        app.get("/api/show/replay", callback=lambda: replay(unpack(self._recording().bout.trace)))
        app.post("/api/show/cuts", callback=self._cuts)
        app.post("/api/show/try", callback=self._try)

    def _record(self, zone: str) -> None:
        teacher, turns, view = self._teacher, self._teacher.turns, self._teacher.recorder(zone).view

        def work() -> None:
            trace = None
            for trace in recording(lambda: teacher.recorder(zone).tape, turns.enough, LONGEST_S):
                turns.tell(seconds=int(trace.duration_s))
            turns.tell(text="Recorded. Now mark one cycle.")
            trace = with_motion(trace)
            bout = Bout("", pack(trace._replace(times=trace.times - trace.times[0])), secrets.token_hex(6))
            self._last = _Recording(zone, view, bout, trace.duration_s)

        turns.begin(work, "filming", zone, "Recording some work")

    def _describe(self) -> Json:
        if not (last := self._last):
            return {"id": None}
        trace = unpack(last.bout.trace)
        edges = np.linspace(0, last.seconds, min(_COLUMNS, len(trace.moments) // 2) + 1)
        amounts = np.sqrt(np.diff(np.interp(edges, trace.times, trace.offsets)))
        amounts = (amounts / (amounts.max(initial=0) or 1)).round(2).tolist()
        return {"id": last.bout.id, "zone": last.zone, "seconds": round(last.seconds, 2), "amounts": amounts}

    def _cuts(self) -> Json:
        asked = read_json(_Cuts)
        cycle = unpack(self._recording(asked.id, [asked.cycle]).bout.trace).between(*asked.cycle)
        return {"cuts": [round(t, 2) for t in suggest_cuts(cycle, MOST_STEPS - 1)]}

    def _try(self) -> None:
        asked = read_json(_Marks)
        last = self._recording(asked.id, asked.cycles)
        if (recorder := self._teacher.recorder(last.zone)).view != last.view:
            raise RefusalError("The zone has been moved since. Record some work again.", 409)
        try:
            steps = checked_steps(asked.cycles[0], asked.steps)
        except InputError as error:
            raise RefusalError(str(error)) from None
        bout = Bout(asked.activity, last.bout.trace, last.bout.id, last.bout.at)
        zone = recorder.zone
        self._teacher.show(Shown(bout, zone.name, zone.rect, zone.cycle_s, tuple(asked.cycles), steps))

    def _recording(self, wanted: str | None = None, cycles: list[_Cycle] | None = None) -> _Recording:
        if not (last := self._last) or wanted not in (None, last.bout.id):
            raise RefusalError("That recording is no longer kept. Record some work again.", 404)
        for began_s, ended_s in cycles or ():
            if not 0 <= began_s < ended_s <= last.seconds + 0.1:
                raise RefusalError("A cycle must end after it begins, and lie within the recording.")
            if ended_s - began_s > LONGEST_CYCLE_S:
                raise RefusalError(f"A cycle lasts at most {LONGEST_CYCLE_S} s.")
        if any(then[0] < one[1] for one, then in pairwise(cycles or ())):
            raise RefusalError("Each cycle must begin after the one before has ended.")
        return last
