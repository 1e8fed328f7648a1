"""What a browser that has logged in can ask for. docs/page.md lists it."""

import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, BinaryIO

import msgspec
from bottle import request, response
from msgspec import Meta, Struct

from repcam.reports.checks import key_of
from repcam.service import folders
from repcam.service.host import Host
from repcam.service.template_store import ask_to_forget
from repcam.service.view_store import ask_to_accept
from repcam.web.bodies import read_body, read_json
from repcam.web.checking import Checker, Taps
from repcam.web.child import Child
from repcam.web.live import Live
from repcam.web.picture import Picture
from repcam.web.refusal import RefusalError
from repcam.web.settings import forms
from repcam.web.settings.config_file import ConfigFile
from repcam.web.teaching.teacher import Teacher
from repcam.web.traces.episodes import Episode
from repcam.web.traces.proposals import propose_zones
from repcam.web.traces.replay import replay
from repcam.web.traces.tape import unpack
from repcam.web.traces.taper import Taper
from repcam.web.traces.zone_recorder import ZoneRecorder

UPLOAD_BYTES = 32 << 20
_LATEST_S = 30.0
_SHOWN_KINDS = {"bouts": ("bout",), "misses": ("miss", "stir")}
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
_SECTIONS = {"ignore": "ignored areas", "gpio": "pins", "mqtt": "MQTT"}

Json = dict[str, Any]


class _Form(Struct):
    was: Json
    now: Json


class _Zone(Struct):
    zone: str


class _Activity(_Zone):
    activity: str


class _Accept(Struct):
    zone: str = ""


class _Stop(Struct):
    discard: bool = False


class _Label(Struct):
    activity: str | None
    episodes: Annotated[list[str], Meta(min_length=1)]


class _Labels(Struct):
    groups: Annotated[list[_Label], Meta(min_length=1)]


class Api:
    def __init__(
        self,
        host: Host,
        live: Live,
        picture: Picture,
        recorder: Taper,
        config: ConfigFile,
        teacher: Teacher,
    ) -> None:
        self._host, self._live, self._picture = host, live, picture
        self._recorder, self._config, self._teacher = recorder, config, teacher
        self._proposing, self._reporting = threading.Lock(), threading.Lock()
        self._folder = folders.state_folder(host.arguments.config)
        self._checker = Checker(self._folder, live)
        self.routes: dict[tuple[str, str], Callable[[], object]] = {
            ("GET", "/api/state"): self._state,
            ("GET", "/api/picture.jpg"): self._jpeg,
            ("GET", "/api/settings"): self._settings,
            ("POST", "/api/settings"): self._save,
            ("POST", "/api/undo"): config.undo,
            ("GET", "/api/proposals"): self._proposals,
            ("POST", "/api/templates/forget"): self._forget_templates,
            ("POST", "/api/view/accept"): lambda: ask_to_accept(self._folder, read_json(_Accept).zone),
            ("POST", "/api/check"): lambda: self._checker.check(read_json(Taps), host.setup.config),
            ("GET", "/api/episodes"): self._episodes,
            ("GET", "/api/replay"): self._replay,
            ("POST", "/api/teach/record"): lambda: teacher.record(
                *msgspec.structs.astuple(read_json(_Activity))
            ),
            ("POST", "/api/teach/forget"): lambda: teacher.forget(
                *msgspec.structs.astuple(read_json(_Activity))
            ),
            ("POST", "/api/teach/stop"): lambda: teacher.stop(discard=read_json(_Stop).discard),
            ("POST", "/api/teach/group"): lambda: teacher.group(read_json(_Zone).zone),
            ("POST", "/api/teach/label"): self._label,
            ("GET", "/api/bundle"): self._download,
            ("POST", "/api/bundle"): lambda: teacher.upload(request.query.zone, read_body(UPLOAD_BYTES)),
            ("GET", "/api/report.html"): self._report_page,
            ("GET", "/api/report.csv"): self._report_csv,
        }

    def _state(self) -> Json:
        setup, state = self._host.setup, self._live.state
        states, zones = state.zones if state else {}, []
        for zone in setup.config.zones:
            model = setup.models.get(zone.name)
            zones.append(
                (msgspec.structs.asdict(states[zone.name]) if zone.name in states else {})
                | {
                    "name": zone.name,
                    **zone.rect._asdict(),
                    "line": zone.line,
                    "only_counts": zone.only_counts,
                    "check": self._checker.last.get(key_of(zone)),
                }
                | {"beats": self._live.beats(zone.name), "reports": setup.activities[zone.name]}
                | {"takes": [[one.name, one.clips] for one in model.activities] if model else []}
            )
        return {
            "host": socket.gethostname(),
            "health": state.health if state else None,
            "camera": self._host.camera_detail,
            "shift": state.shift if state else None,
            "zones": zones,
            "ignore": setup.config.ignore,
            "teaching": self._teacher.progress,
        }

    def _jpeg(self) -> bytes:
        response.content_type = "image/jpeg"
        return self._picture.jpeg()

    def _settings(self) -> Json:
        settings, last = self._config.read(), self._config.last_change()
        return {
            "settings": forms.shown(settings),
            "has_mqtt_password": "password" in settings.get("mqtt", {}),
            "last_change": last and {"label": last.label, "undone": last.undone},
        }

    def _save(self) -> Json:
        form = read_json(_Form)
        label = "Change " + " and ".join(_SECTIONS.get(section, section) for section in form.now)
        self._config.change(label, lambda settings: forms.submitted(settings, form.was, form.now))
        return self._settings()

    def _proposals(self) -> Json:
        with self._proposing:
            recorders = self._recorder.catch_up().values()
            latest = [
                (trace, one.view) for one in recorders if (trace := one.tape.cut(one.tape.end_s - _LATEST_S))
            ]
            return {
                "zones": [rect._asdict() for rect in propose_zones(self._recorder.episodes.newest(), latest)]
            }

    def _forget_templates(self) -> None:
        ask_to_forget(self._folder, self._host.setup.config, read_json(_Zone).zone)

    def _episodes(self) -> Json:
        zones = self._recorder.catch_up()
        kinds = _SHOWN_KINDS.get(request.query.show, ("bout", "miss", "stir"))
        episodes = [episode for episode in self._recorder.episodes.newest() if episode.kind in kinds]
        most = request.query.get("most", len(episodes), type=int)
        return {
            "episodes": [_shown(one, zones.get(one.zone)) for one in episodes[:most]],
            "total": len(episodes),
        }

    def _replay(self) -> Json:
        return replay(unpack(self._recorder.episodes.find(request.query.episode).trace))

    def _label(self) -> None:
        find = self._recorder.episodes.find
        self._teacher.label([(one.activity, [*map(find, one.episodes)]) for one in read_json(_Labels).groups])

    def _download(self) -> BinaryIO:
        config = self._host.setup.config
        bundles = (config.bundle_of(zone) for zone in config.zones if zone.name == request.query.zone)
        if not (bundle := next(bundles, None)):
            raise RefusalError("That zone has no bundle.", 404)
        file = Path(bundle).open("rb")  # noqa: SIM115  # the server closes it
        response.content_type = "application/octet-stream"
        response.set_header("Content-Disposition", 'attachment; filename="repcam.bundle"')
        return file

    def _report_page(self) -> bytes:
        response.set_header("Content-Security-Policy", _REPORT_POLICY)
        return self._report(csv=False)

    def _report_csv(self) -> bytes:
        data = self._report(csv=True)
        response.content_type = "text/csv; charset=utf-8"
        response.set_header("Content-Disposition", 'attachment; filename="repcam-report.csv"')
        return data

    def _report(self, *, csv: bool) -> bytes:
        job = {
            "folder": str(self._folder),
            "config": str(self._config.path),
            "query": [request.query.getunicode(key) or None for key in ("since", "until", "by")],
            "csv": csv,
        }
        with self._reporting:
            return Child("repcam.web.reports").run(job, bytes, wait=False)


def _shown(episode: Episode, recorder: ZoneRecorder | None) -> Json:
    unmoved = recorder and recorder.view == episode.view and not recorder.zone.only_counts
    keys = "id", "kind", "zone", "activity", "cycles", "running", "why", "taught_as", "thumbnail"
    return {key: getattr(episode, key) for key in keys} | {
        "ago_s": round(time.monotonic() - episode.began_at),
        "duration_s": round(episode.ended_t - episode.began_t, 1),
        "teachable": bool(unmoved and episode.trace and episode.kind != "stir"),
    }
