"""What the child does: it trains and tries the result, or tries an uploaded bundle."""

from pathlib import Path

from repcam.bundle.clips import Clip, footage_digest, read_clips
from repcam.errors import InputError
from repcam.jit.warm_up import warm_up
from repcam.loading import load_model
from repcam.recognition.model import IGNORE, Model
from repcam.recognition.recipe import DEFAULT
from repcam.training.lessons import with_lesson
from repcam.training.teach import teach
from repcam.training.verdict.scores import ENOUGH_CLIPS
from repcam.web.teaching.effects import Effects, narrowed
from repcam.web.teaching.jobs import Bout, Job, Load, Outcome, Train
from repcam.web.teaching.lesson import lesson_of, try_lesson
from repcam.web.teaching.takes import take_name
from repcam.web.traces.tape import unpack

MOST_TAKES = 120
_HEADLINES = {
    "good": "Good: its takes are recognised from each other.",
    "fair": "Fair: expect some mistakes.",
    "poor": "Poor: do not rely on it yet.",
    "unproven": f"Unproven: that needs {ENOUGH_CLIPS} takes of each activity.",
}


def work(job: Job) -> Outcome:
    return _train(job) if isinstance(job, Train) else _load(job)


def _train(job: Train) -> Outcome:
    recipe, old = read_clips(Path(job.old)) if job.old else (DEFAULT, [])
    if recipe.reads_moments and (job.add or job.shown):
        raise InputError("This bundle's recipe needs videos, so add to it with `repcam build --add`.")
    new, renamed = [*map(_clip, job.add)], dict([job.rename] if job.rename else [])
    again = {footage_digest(clip.trace) for clip in new}  # a second correction replaces the first
    old = [clip for clip in old if clip.activity != job.forget and clip.name != job.remove]
    merged = [
        f"“{a}” and “{b}” would become one." for a, b in renamed.items() if b in {c.activity for c in old}
    ]
    old = _renamed([clip for clip in old if footage_digest(clip.trace) not in again], renamed)
    clips = with_lesson(old, lesson_of(job.shown)) if job.shown else [*old, *new]
    if len(clips) > MOST_TAKES:
        raise InputError(f"The device trains on at most {MOST_TAKES} takes; build larger bundles on a PC.")
    taught = teach(clips, recipe)
    taught.write(Path(job.new))
    warm_up(model := taught.model)
    findings = taught.findings
    graded = [take for take in findings.takes if [take.name] == [one.name for one in new]]
    notes = [f"This take: {take.text}" for take in graded if take.grade != "unproven"]
    # A correction is unlike the other takes by its nature.
    doubts = (
        notes[:1] if not job.is_correction and any(one.grade in ("fair", "poor") for one in graded) else []
    )
    notes = notes[len(doubts) :]
    notes += [advice.text for advice in findings.advice if not advice.clips and advice.kind != "few_clips"]
    verdict = findings.grade, _HEADLINES[findings.grade], notes
    if recipe.reads_moments:  # its takes hold more masks than a live trace has
        return Outcome(*verdict, harms=merged, takes=_takes(model))
    effects = Effects(load_model(Path(job.old)) if job.old else None, model, renamed)
    own = dict.fromkeys(effects.of_new(new, job.is_correction))
    harms = merged + ([text for is_harm, text in own if is_harm] or doubts)
    harms += effects.losses([*old, *_renamed([*map(_clip, job.recent)], renamed)], job.is_correction)
    harms += narrowed(findings) if job.is_correction and new[0].activity == IGNORE else ()
    if job.shown:
        return try_lesson(job.shown, model, Outcome(harms=harms, takes=_takes(model)))
    unheeded = [one.name for one in (*old, *new) if one.activity == IGNORE and effects.after(one)]
    return Outcome(*verdict, [text for is_harm, text in own if not is_harm], harms, _takes(model), unheeded)


def _clip(bout: Bout) -> Clip:
    return Clip(take_name(bout), bout.activity, unpack(bout.trace))


def _renamed(clips: list[Clip], renamed: dict[str, str]) -> list[Clip]:
    """Each keeps a name of its own, even where two activities become one."""
    names, found = {clip.name for clip in clips}, []
    for clip in clips:
        if activity := renamed.get(clip.activity):
            name = f"{activity}/{clip.name.removeprefix(f'{clip.activity}/')}"
            clip = clip._replace(activity=activity, name=clip.name if name in names else name)
        found.append(clip)
    return found


def _load(job: Load) -> Outcome:
    try:
        warm_up(model := load_model(Path(job.bundle)))
    except InputError as error:
        raise InputError(str(error).replace(f"{job.bundle}:", "The file")) from None
    return Outcome(takes=_takes(model))


def _takes(model: Model) -> dict[str, int]:
    return {activity.name: activity.clips for activity in model.activities}
