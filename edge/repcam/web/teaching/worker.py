"""What the child does: it trains, groups bouts, or tries an uploaded bundle."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from repcam.bundle.clips import Clip, footage_digest, read_clips
from repcam.errors import InputError
from repcam.jit.warm_up import warm_up
from repcam.loading import load_model
from repcam.recognition.recipe import DEFAULT
from repcam.training.grouping import group_bouts
from repcam.training.rhythms import longest_rhythm
from repcam.training.teach import bout_vector, teach
from repcam.training.verdict.scores import ENOUGH_CLIPS
from repcam.web.teaching.jobs import Group, Job, Load, Outcome, Train
from repcam.web.traces.tape import unpack

MOST_TAKES = 120
_HEADLINES = {
    "good": "Good: its takes are recognised from each other.",
    "fair": "Fair: expect some mistakes.",
    "poor": "Poor: do not rely on it yet.",
    "unproven": f"In use, but unproven: that needs {ENOUGH_CLIPS} takes of each activity.",
}


def work(job: Job) -> Outcome | list[list[int]] | None:
    if isinstance(job, Train):
        return _train(job)
    if isinstance(job, Group):
        return _group(job)
    _load(job)
    return None


def _train(job: Train) -> Outcome:
    recipe, old = read_clips(Path(job.old)) if job.old else (DEFAULT, [])
    if recipe.reads_moments and job.lessons:
        raise InputError("This bundle's recipe needs videos, so add to it with `repcam build --add`.")
    new = list(_clips(job, {clip.name for clip in old}))
    again = {footage_digest(clip.trace) for clip in new}  # a second correction replaces the first
    old = [clip for clip in old if clip.activity != job.forget and footage_digest(clip.trace) not in again]
    if len(old) + len(new) > MOST_TAKES:
        raise InputError(f"The device trains on at most {MOST_TAKES} takes; build larger bundles on a PC.")
    taught = teach([*old, *new], recipe)
    taught.write(Path(job.new))
    warm_up(taught.model)
    findings = taught.findings
    tested = (take for take in findings.takes if take.grade != "unproven")
    notes = [f"This take: {take.text}" for take in tested if [take.name] == [one.name for one in new]]
    notes += [advice.text for advice in findings.advice if not advice.clips and advice.kind != "few_clips"]
    return Outcome(findings.grade, _HEADLINES[findings.grade], notes)


def _clips(job: Train, taken: set[str]) -> Iterator[Clip]:
    for lesson in job.lessons:
        name = next(name for n in count(1) if (name := f"{lesson.activity}/take {n}") not in taken)
        taken.add(name)
        yield Clip(name, lesson.activity, unpack(lesson.trace))


def _load(job: Load) -> None:
    try:
        warm_up(load_model(Path(job.bundle)))
    except InputError as error:
        raise InputError(str(error).replace(f"{job.bundle}:", "The file")) from None


def _group(job: Group) -> list[list[int]]:
    vectors = {}
    for index, trace in enumerate(map(unpack, job.traces)):
        if rhythm := longest_rhythm(trace):
            vectors[index] = bout_vector(trace.between(rhythm.start_s, rhythm.end_s), rhythm.box)
    indices = list(vectors)
    return [[indices[one] for one in group] for group in group_bouts(list(vectors.values()))]
