"""The Teach screen: takes, groups and the bundle."""

import time
from typing import Annotated, BinaryIO

from bottle import Bottle, request, response
from msgspec import Meta, Struct
from msgspec.structs import astuple

from repcam.bundle.clips import MOST_SHOWN, MOST_STEPS
from repcam.service.host import Host
from repcam.training.verdict.scores import ENOUGH_CLIPS
from repcam.web.api import Json
from repcam.web.bodies import read_body, read_json
from repcam.web.refusal import RefusalError
from repcam.web.teaching import take
from repcam.web.teaching.examples import MOST, Examples
from repcam.web.teaching.takes import bundle_of, label_of, takes_of, taught
from repcam.web.teaching.teacher import Teacher

UPLOAD_BYTES = 512 << 20
"""More than the most takes that the device trains on can come to."""
LIMITS = {"upload_bytes": UPLOAD_BYTES, "take_cycles": take.CYCLES, "enough_takes": ENOUGH_CLIPS}
LIMITS |= {"most_steps": MOST_STEPS, "most_shown": MOST_SHOWN}


class _Activity(Struct):
    zone: str
    activity: str


class _Rename(_Activity):
    name: str


class _Take(Struct):
    zone: str
    take: str


class _Stop(Struct):
    discard: bool = False


class _Agree(Struct):
    number: int


class _Group(Struct):
    activity: str
    bouts: Annotated[list[str], Meta(min_length=1)]


class _Groups(Struct):
    zone: str
    groups: Annotated[list[_Group], Meta(min_length=1)]


class _Split(Struct):
    bouts: Annotated[list[str], Meta(min_length=2, max_length=MOST)]


class Teaching:
    def __init__(self, host: Host, teacher: Teacher, examples: Examples) -> None:
        self._host, self._teacher, self._examples = host, teacher, examples

    def route(self, app: Bottle) -> None:
        teacher, turns = self._teacher, self._teacher.turns
        app.post("/api/teach/record", callback=lambda: teacher.record(*astuple(read_json(_Activity))))
        app.post("/api/teach/forget", callback=lambda: teacher.forget(*astuple(read_json(_Activity))))
        app.post("/api/teach/rename", callback=lambda: teacher.rename(*astuple(read_json(_Rename))))
        app.post("/api/teach/remove", callback=lambda: teacher.remove(*astuple(read_json(_Take))))
        app.post("/api/teach/stop", callback=lambda: turns.stop(discard=read_json(_Stop).discard))
        app.post("/api/teach/agree", callback=lambda: turns.agree(read_json(_Agree).number))
        app.post("/api/teach/label", callback=self._label)
        app.get("/api/takes", callback=self._takes)
        app.get("/api/groups", callback=self._groups)
        app.post("/api/groups/split", callback=self._split)
        app.get("/api/bundle", callback=self._download)
        app.post("/api/bundle", callback=self._upload)

    def _label(self) -> None:
        asked = read_json(_Groups)
        self._teacher.label(asked.zone, [(one.activity, one.bouts) for one in asked.groups])

    def _takes(self) -> Json:
        takes = takes_of(self._host.setup, request.query.zone)
        return {
            "takes": [{"name": one.name, "activity": one.activity, "label": label_of(one)} for one in takes]
        }

    def _groups(self) -> Json:
        view = self._teacher.check_named(zone := request.query.zone).view
        return {
            "groups": [
                [
                    {"id": one.id, "cycle_s": one.cycle_s, "ago_s": max(round(time.time() - one.at), 0)}
                    for one in group
                ]
                for group in self._examples.groups(view, taught(self._host.setup, zone))
            ]
        }

    def _split(self) -> Json:
        return {"halves": self._examples.split(read_json(_Split).bouts)}

    def _download(self) -> BinaryIO:
        if not (bundle := bundle_of(self._host.setup, request.query.zone)):
            raise RefusalError("That zone has no bundle.", 404)
        file = bundle.open("rb")  # the server closes it
        response.content_type = "application/octet-stream"
        response.set_header("Content-Disposition", 'attachment; filename="repcam.bundle"')
        return file

    def _upload(self) -> None:
        chunks = read_body(UPLOAD_BYTES)
        self._teacher.upload(request.query.zone, request.content_length, chunks)
