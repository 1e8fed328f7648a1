"""The Review screen, and the replay of any motion that the page shows."""

import time

from bottle import Bottle, request
from msgspec import Struct
from msgspec.structs import astuple

from repcam.bundle.clips import read_take
from repcam.motion.trace import Trace
from repcam.service.host import Host
from repcam.web.api import Json
from repcam.web.bodies import read_json
from repcam.web.refusal import RefusalError
from repcam.web.teaching.examples import Examples
from repcam.web.teaching.takes import bundle_of, takes_of, taught
from repcam.web.teaching.teacher import Teacher
from repcam.web.traces.episodes import Episode
from repcam.web.traces.proposals import Proposals
from repcam.web.traces.replay import replay
from repcam.web.traces.tape import unpack
from repcam.web.traces.taper import Taper
from repcam.web.traces.zone_recorder import ZoneRecorder

_SHOWN_KINDS = {"bouts": ("bout",), "misses": ("miss", "stir"), "odd": ("odd",)}
_KEYS = "id", "kind", "zone", "activity", "cycles", "running", "why", "thumbnail"


class _Correction(Struct):
    episode: str
    activity: str | None


class Review:
    def __init__(
        self, host: Host, taper: Taper, teacher: Teacher, examples: Examples, proposals: Proposals
    ) -> None:
        self._host, self._taper, self._teacher = host, taper, teacher
        self._examples, self._proposals = examples, proposals

    def route(self, app: Bottle) -> None:
        app.get("/api/episodes", callback=self._episodes)
        app.get("/api/replay", callback=lambda: replay(self._trace()))
        app.post(
            "/api/teach/correct", callback=lambda: self._teacher.correct(*astuple(read_json(_Correction)))
        )

    def _episodes(self) -> Json:
        zones = self._taper.catch_up()
        kinds = _SHOWN_KINDS.get(request.query.show, ("bout", "miss", "stir", "odd"))
        episodes = [episode for episode in self._taper.episodes.newest() if episode.kind in kinds]
        most = request.query.get("most", len(episodes), type=int)
        return {
            "episodes": [self._shown(one, zones.get(one.zone)) for one in episodes[:most]],
            "total": len(episodes),
        }

    def _shown(self, episode: Episode, recorder: ZoneRecorder | None) -> Json:
        unmoved = recorder and recorder.view == episode.view and not recorder.zone.only_counts
        take = taught(setup := self._host.setup, episode.zone).get(episode.id)
        bundle = bundle_of(setup, episode.zone)
        return {key: getattr(episode, key) for key in _KEYS} | {
            "ago_s": round(time.monotonic() - episode.began_at),
            "duration_s": round(episode.ended_t - episode.began_t, 1),
            "teachable": bool(unmoved and episode.trace and episode.kind in ("bout", "miss")),
            "has_usual": bool(episode.usual),
            "taught_as": take and take.activity,
            "still_starts": bool(
                take and bundle and take.name in self._teacher.unheeded.get(bundle.name, ())
            ),
        }

    def _trace(self) -> Trace:
        asked, setup = request.query, self._host.setup
        if "usual" in asked and (odd := self._taper.episodes.find(asked.usual)) and odd.usual:
            return unpack(odd.usual)
        if "take" not in asked:
            found = self._taper.episodes.find(asked.id) or self._proposals.find(asked.id)
            return unpack((found or self._examples.read(asked.id)).trace)
        names = [one.name for one in takes_of(setup, asked.zone)]
        if asked.take not in names or not (bundle := bundle_of(setup, asked.zone)):
            raise RefusalError("This zone no longer has that take.", 404)
        return read_take(bundle, names.index(asked.take))
