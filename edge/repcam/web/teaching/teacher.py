"""Each change to what a zone knows. It is trained and tried first, and waits for the user if it does harm."""

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from repcam.errors import InputError
from repcam.motion.trace import Trace
from repcam.recognition.model import IGNORE, Model, activity_name
from repcam.service.host import Host
from repcam.system.files import replacing
from repcam.training.grouping import spread
from repcam.web.refusal import RefusalError
from repcam.web.teaching.examples import Examples
from repcam.web.teaching.jobs import Bout, Load, Outcome, Shown, Train
from repcam.web.teaching.shelf import Shelf
from repcam.web.teaching.take import record_take
from repcam.web.teaching.takes import label_of, takes_of, taught
from repcam.web.teaching.turns import Turns
from repcam.web.traces.tape import pack
from repcam.web.traces.taper import Taper
from repcam.web.traces.zone_recorder import ZoneRecorder

TAKES_OF_A_GROUP = 8
_RECENT = 12  # bouts on which a change is tried
_UPLOAD_S = 3600.0


class Teacher:
    def __init__(self, host: Host, taper: Taper, examples: Examples, shelf: Shelf) -> None:
        self.turns = Turns()
        self.unheeded: dict[str, list[str]] = {}
        """By the bundle's name: the takes of motion to turn away that start all the same."""
        self._host, self._taper, self._examples, self._shelf = host, taper, examples, shelf

    def record(self, zone: str, activity: str) -> None:
        activity, turns = self._name(zone, activity), self.turns
        self.check_named(zone)

        def work() -> None:
            trace, cycles = record_take(
                lambda: self.recorder(zone).tape, turns.enough, lambda cycles: turns.tell(cycles=cycles)
            )
            outcome = self._train(zone, add=[Bout(activity, pack(trace), self._id_of(zone, trace))])
            take = "Take used" if outcome.harms else "Good take"
            turns.progress = replace(turns.progress, text=f"{take}: {cycles} cycles of {activity}.")

        self._begin(work, zone, f"Teach {activity}", "recording")

    def show(self, shown: Shown) -> None:
        """The recording's activity is as it was typed."""
        zone = shown.zone
        shown = replace(
            shown, recording=replace(shown.recording, activity=self._name(zone, shown.recording.activity))
        )
        self._begin(lambda: self._train(zone, shown=shown), zone, f"Show {shown.recording.activity}")

    def label(self, zone: str, groups: Sequence[tuple[str, Sequence[str]]]) -> None:
        """Each group is an activity, and the ids of its examples."""
        bouts, view = list[Bout](), self.check_named(zone).view
        for activity, ids in groups:
            name = self._name(zone, activity, [one.activity for one in bouts])
            examples = [self._examples.read(ids[at]) for at in spread(range(len(ids)), TAKES_OF_A_GROUP)]
            _check_seen(all(one.view == view for one in examples))
            bouts += [Bout(name, one.trace, one.id, one.at) for one in examples]
        names = ", ".join(dict.fromkeys(one.activity for one in bouts))
        self._begin(lambda: self._train(zone, add=bouts), zone, f"Teach {names}")

    def correct(self, episode_id: str, activity: str | None) -> None:
        """With no activity, it is to be turned away."""
        if not (episode := self._taper.episodes.find(episode_id)):
            raise RefusalError("That motion is no longer kept.", 404)
        _check_seen(
            episode.view == self.check_named(zone := episode.zone).view and episode.kind in ("bout", "miss")
        )
        if activity is None and not self._model(zone):
            raise RefusalError("Teach an activity first. Until then every rhythm in this zone counts.")
        name = IGNORE if activity is None else self._name(zone, activity)
        bout = Bout(name, episode.trace, episode.id, time.time() - (time.monotonic() - episode.began_at))
        label = "Turn motion away" if activity is None else f"Teach {bout.activity}"
        self._begin(lambda: self._train(zone, add=[bout], is_correction=True), zone, label)

    def forget(self, zone: str, activity: str) -> None:
        label = f"Forget {'what is turned away' if activity == IGNORE else activity}"
        model = self._knowing(zone, activity)

        def work() -> None:
            if model.classes == (activity,):
                if sharing := self._sharing(zone):
                    self.turns.ask(Outcome(harms=sharing))
                self._adopt(zone, self._shelf.bundle_of(zone), None, forgotten=activity)
            else:
                self._train(zone, forget=activity)

        self._begin(work, zone, label)

    def remove(self, zone: str, name: str) -> None:
        takes = takes_of(self._host.setup, zone)
        if not (take := next((one for one in takes if one.name == name), None)):
            raise RefusalError("This zone no longer has that take.", 404)
        if sum(one.activity == take.activity for one in takes) == 1:
            return self.forget(zone, take.activity)
        kind = "correction" if take.activity == IGNORE else f"take of {take.activity}"
        self._begin(lambda: self._train(zone, remove=name), zone, f"Remove the {kind} {label_of(take)}")

    def rename(self, zone: str, activity: str, typed: str) -> None:
        others = [name for name in self._knowing(zone, activity).classes if name != activity]
        if activity == IGNORE or (name := _checked(typed, others)) == activity:
            raise RefusalError("Give it another name.", field="activity")
        self._begin(lambda: self._train(zone, rename=(activity, name)), zone, f"Rename {activity} to {name}")

    def upload(self, zone: str, size: int, chunks: Iterable[bytes]) -> None:
        """Returns once they have been read, since the request has the body."""
        model, is_read = self._model(zone), threading.Event()
        self._shelf.check_writable(size)

        def work() -> None:
            try:
                old = self._shelf.bundle_of(zone)
                with self._shelf.new_bundle() as new:
                    with replacing(new) as draft, draft.open("wb") as file:
                        file.writelines(chunks)
                    is_read.set()
                    outcome = self.turns.child.run(Load(str(new)), Outcome)
                    if model:
                        now = _listed({one.name: one.clips for one in model.activities})
                        harm = f"It replaces all that this zone knows: {now}."
                        self.turns.ask(
                            Outcome(
                                effects=[f"It has {_listed(outcome.takes)}."],
                                harms=[harm, *self._sharing(zone)],
                            )
                        )
                    self._adopt(zone, old, new)
                    self.turns.progress = replace(self.turns.progress, outcome=None)
            finally:
                is_read.set()

        self._begin(work, zone, "Upload a bundle")
        is_read.wait(_UPLOAD_S)

    def recorder(self, name: str) -> ZoneRecorder:
        """Of a zone that can be taught."""
        if self._host.arguments.bundle:
            raise RefusalError("repcam was started with --bundle, so the page cannot change the bundle.", 409)
        if not (recorder := self._taper.catch_up().get(name)):
            raise RefusalError(f"Zone {name!r} is not being watched. Look at the Live screen.", 409)
        if recorder.zone.line:
            raise RefusalError("A zone with a line only counts, and needs no teaching.")
        return recorder

    def check_named(self, name: str) -> ZoneRecorder:
        """Of a zone that can be taught the names of activities."""
        if (recorder := self.recorder(name)).zone.only_counts:
            raise RefusalError("A zone with a cycle time only counts. It can be shown a cycle, but no take.")
        return recorder

    def _train(self, zone: str, **change: Any) -> Outcome:
        self.turns.tell(phase="training")
        old = self._shelf.bundle_of(zone)
        with self._shelf.new_bundle() as new:
            job = Train(str(old) if old else None, str(new), **change)
            outcome = self.turns.child.run(replace(job, recent=self._recent(zone, job.add)), Outcome)
            sharing = [] if job.add else self._sharing(zone)
            if outcome.harms or sharing or job.is_correction or job.shown:
                self.turns.ask(replace(outcome, harms=outcome.harms + sharing))
            self.unheeded[new.name] = outcome.unheeded
            added = [one.activity for one in job.add if one.activity != IGNORE]
            added += [job.shown.recording.activity] if job.shown and not job.shown.cycle_s else []
            self._adopt(zone, old, new, added, job.forget, job.rename)
        self.turns.progress = replace(self.turns.progress, outcome=outcome)
        return outcome

    def _id_of(self, zone: str, take: Trace) -> str:
        """That of the bout in which it was recorded, which then shows as taught."""
        middle_s, view = take.times.mean(), self.recorder(zone).view
        own = (one for one in self._taper.episodes.newest() if (one.zone, one.view) == (zone, view))
        ids = (
            one.id for one in own if one.kind in ("bout", "miss") and one.began_t <= middle_s <= one.ended_t
        )
        return next(ids, secrets.token_hex(6))

    def _sharing(self, zone: str) -> list[str]:
        others = ", ".join(f"“{name}”" for name in self._shelf.sharers(zone))
        return [f"It changes {others} too, since they share one bundle."] if others else []

    def _recent(self, zone: str, added: Sequence[Bout]) -> list[Bout]:
        view, model = self.recorder(zone).view, self._model(zone)
        used = {*taught(self._host.setup, zone), *(one.id for one in added)}
        return [
            Bout(one.activity, one.trace, one.id)
            for one in self._taper.episodes.newest()
            if model and one.activity and one.activity in model.classes
            if (one.zone, one.view) == (zone, view) and one.kind != "odd" and one.trace and one.id not in used
        ][:_RECENT]

    def _adopt(
        self,
        zone: str,
        old: Path | None,
        new: Path | None,
        added: Sequence[str] = (),
        forgotten: str | None = None,
        renamed: tuple[str, str] | None = None,
    ) -> None:
        self.turns.tell()  # the last moment to cancel
        label, reports = self.turns.progress.label, self._host.setup.activities
        self._shelf.adopt(label, zone, old, new, added, forgotten, renamed, reports)

    def _model(self, zone: str) -> Model | None:
        return self._host.setup.models.get(self.recorder(zone).zone.name)

    def _knowing(self, zone: str, activity: str) -> Model:
        if not (model := self._model(zone)) or all(one.name != activity for one in model.activities):
            raise RefusalError(f"This zone knows no {activity!r}.", 404)
        return model

    def _name(self, zone: str, typed: str, new: Sequence[str] = ()) -> str:
        model = self._model(zone)
        return _checked(typed, [*(model.classes if model else ()), *new])

    def _begin(self, work: Callable[[], Any], zone: str, label: str, phase: str = "training") -> None:
        self._shelf.check_writable()
        self.turns.begin(work, phase, zone, label)


def _checked(typed: str, known: Sequence[str]) -> str:
    try:
        return activity_name(typed, known)
    except InputError as error:
        raise RefusalError(str(error), field="activity") from None


def _check_seen(is_so: bool) -> None:
    if not is_so:
        raise RefusalError("Only a rhythm that was seen in the zone as it now is can be taught.")


def _listed(takes: dict[str, int]) -> str:
    names = {IGNORE: "motion to turn away"}
    return ", ".join(f"{names.get(name, name)} ({n} take{'s' * (n != 1)})" for name, n in takes.items())
