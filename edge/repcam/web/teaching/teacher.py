"""One piece of teaching at a time, on a thread of its own, with its progress for every viewer to see."""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

import msgspec
from msgspec.structs import replace

from repcam.errors import InputError, RepcamError
from repcam.recognition.model import IGNORE, Model, activity_name
from repcam.service.host import Host
from repcam.system.files import replacing
from repcam.web.child import Child
from repcam.web.refusal import RefusalError
from repcam.web.teaching.jobs import Group, Lesson, Load, Outcome, Train
from repcam.web.teaching.shelf import Shelf
from repcam.web.teaching.take import record_take
from repcam.web.traces.episodes import Episode
from repcam.web.traces.tape import pack
from repcam.web.traces.taper import Taper
from repcam.web.traces.zone_recorder import ZoneRecorder

_TAKES_OF_A_GROUP = 8

log = logging.getLogger(__name__)


class Progress(msgspec.Struct, frozen=True):
    number: int = 0
    phase: Literal["none", "recording", "grouping", "training", "done", "failed"] = "none"
    zone: str = ""
    label: str = ""
    cycles: int = 0
    text: str = ""
    verdict: Outcome | None = None
    groups: list[list[str]] | None = None
    """Of episodes."""


class Teacher:
    def __init__(self, host: Host, recorder: Taper, shelf: Shelf) -> None:
        self.progress = Progress()
        self._host, self._recorder, self._shelf = host, recorder, shelf
        self._child, self._busy = Child("repcam.web.teaching.worker"), threading.Lock()
        self._enough, self._cancelled = threading.Event(), False

    def record(self, zone: str, activity: str) -> None:
        activity = self._name(zone, activity)

        def work() -> None:
            trace, cycles = record_take(
                lambda: self._zone(zone).tape, self._enough, lambda cycles: self._tell(cycles=cycles)
            )
            self._tell(text=f"Good take: {cycles} cycles of {activity}.")
            self._train(zone, [Lesson(activity, pack(trace))])

        self._begin(work, "recording", zone, f"Teach {activity}")

    def stop(self, *, discard: bool) -> None:
        self._cancelled = discard
        self._enough.set()
        if discard:
            self._child.kill()

    def label(self, groups: Sequence[tuple[str | None, Sequence[Episode]]]) -> None:
        """Each group of episodes is of the activity given, or with None is to be turned away."""
        zone = groups[0][1][0].zone
        recorder = self._zone(zone)
        taught: list[tuple[str, Episode]] = []
        for activity, episodes in groups:
            if any((one.zone, one.view) != (zone, recorder.view) or one.kind == "stir" for one in episodes):
                raise RefusalError("Only a rhythm that was seen in the zone as it now is can be taught.")
            name = IGNORE if activity is None else self._name(zone, activity)
            name = next((other for other, _ in taught if other.casefold() == name.casefold()), name)
            taught += [(name, one) for one in episodes[:: -(-len(episodes) // _TAKES_OF_A_GROUP)]]
        names = [name for name in dict.fromkeys(name for name, _ in taught) if name != IGNORE]
        if not names and not self._model(zone):
            raise RefusalError("Teach an activity first. Until then every rhythm in this zone counts.")

        def work() -> None:
            self._train(zone, [Lesson(name, episode.trace) for name, episode in taught])
            for name, episode in taught:
                episode.taught_as = name

        self._begin(work, "training", zone, f"Teach {', '.join(names)}" if names else "Turn motion away")

    def forget(self, zone: str, activity: str) -> None:
        model = self._model(zone)
        if not model or activity not in (*model.classes, IGNORE):
            raise RefusalError(f"This zone knows no {activity!r}.", 404)

        def work() -> None:
            if model.classes == (activity,):
                self._adopt(zone, self._shelf.bundle_of(zone), None, forgotten=activity)
            else:
                self._train(zone, [], activity)

        self._begin(
            work, "training", zone, f"Forget {'what is turned away' if activity == IGNORE else activity}"
        )

    def group(self, zone: str) -> None:
        view = self._zone(zone).view
        seen = (one for one in self._recorder.episodes.newest() if (one.zone, one.view) == (zone, view))
        episodes = [one for one in seen if one.trace and one.kind != "stir" and not one.taught_as]

        def work() -> None:
            groups = self._child.run(Group([episode.trace for episode in episodes]), list[list[int]])
            self._tell(groups=[[episodes[index].id for index in group] for group in groups])

        self._begin(work, "grouping", zone, "Group what was seen")

    def upload(self, zone: str, chunks: Iterable[bytes]) -> None:
        self._zone(zone)
        self._claim("training", zone, "Upload a bundle")

        def work() -> None:
            old = self._shelf.bundle_of(zone)
            with self._shelf.new_bundle() as new:
                with replacing(new) as draft, draft.open("wb") as file:
                    file.writelines(chunks)
                self._child.run(Load(str(new)), type(None))
                self._adopt(zone, old, new)

        self._run(work)  # on the request's thread, which has the body

    def _train(self, zone: str, lessons: list[Lesson], forget: str | None = None) -> None:
        self._tell(phase="training")
        old = self._shelf.bundle_of(zone)
        with self._shelf.new_bundle() as new:
            verdict = self._child.run(Train(str(old) if old else None, str(new), lessons, forget), Outcome)
            self._adopt(zone, old, new, [one.activity for one in lessons if one.activity != IGNORE], forget)
        self._tell(verdict=verdict)

    def _adopt(
        self,
        zone: str,
        old: Path | None,
        new: Path | None,
        taught: Sequence[str] = (),
        forgotten: str | None = None,
    ) -> None:
        self._tell()  # the last moment to cancel
        self._shelf.adopt(self.progress.label, zone, old, new, taught, forgotten)
        self._cancelled = False  # too late now

    def _zone(self, name: str) -> ZoneRecorder:
        if self._host.arguments.bundle:
            raise RefusalError("repcam was started with --bundle, so the page cannot change the bundle.", 409)
        if not (recorder := self._recorder.catch_up().get(name)):
            raise RefusalError(f"Zone {name!r} is not being watched. Look at the Live screen.", 409)
        if recorder.zone.only_counts:
            raise RefusalError("A zone with a line or a cycle time only counts, and needs no teaching.")
        return recorder

    def _model(self, zone: str) -> Model | None:
        return self._host.setup.models.get(self._zone(zone).zone.name)

    def _name(self, zone: str, typed: str) -> str:
        model = self._model(zone)
        try:
            return activity_name(typed, model.classes if model else ())
        except InputError as error:
            raise RefusalError(str(error), field="activity") from None

    def _begin(self, work: Callable[[], None], phase: str, zone: str, label: str) -> None:
        self._claim(phase, zone, label)
        threading.Thread(target=self._run, args=(work,), name="teaching", daemon=True).start()

    def _claim(self, phase: str, zone: str, label: str) -> None:
        self._shelf.check_writable()
        if not self._busy.acquire(blocking=False):
            raise RefusalError("Other teaching is under way. Wait for it to end.", 409)
        self._enough.clear()
        self._cancelled = False
        self.progress = replace(Progress(self.progress.number + 1), phase=phase, zone=zone, label=label)

    def _run(self, work: Callable[[], None]) -> None:
        try:
            work()
            outcome = {"phase": "done"}
        except (RepcamError, OSError) as error:
            outcome = {"phase": "none" if self._cancelled else "failed", "text": str(error)}
        except Exception:
            log.exception("teaching failed")
            outcome = {"phase": "failed", "text": "Teaching failed, and the device's log tells why."}
        self.progress = replace(self.progress, **outcome)
        self._busy.release()

    def _tell(self, **changes: object) -> None:
        if self._cancelled:
            raise RefusalError("Cancelled.")
        self.progress = replace(self.progress, **changes)
