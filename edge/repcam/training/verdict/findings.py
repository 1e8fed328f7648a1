"""The verdict as data. The terminal and the page show it, and `evaluate --json` prints it."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal

from msgspec import Struct

from repcam.bundle.read import Accuracy
from repcam.events import IDLE, UNKNOWN
from repcam.recognition.model import IGNORE
from repcam.training.examples import Example
from repcam.training.validate import accuracy
from repcam.training.verdict.advice import WEAK, Advice, advise
from repcam.training.verdict.scores import (
    ENOUGH_CLIPS,
    ClassScore,
    Range,
    likely_range,
    score_classes,
    starts_rightly,
)
from repcam.training.verdict.trial import Trial

Grade = Literal["good", "fair", "poor", "unproven"]
_GOOD, _POOR = 0.9, 0.7  # shares of the clips started rightly
_HEADLINES: dict[Grade, str] = {
    "good": "Good: try it on the mounted camera.",
    "fair": "Fair: expect some mistakes, and see the advice.",
    "poor": "Poor: do not rely on it yet; see the advice.",
    "unproven": "Unproven: some activity has too few clips for its figures to mean much.",
}


class ClipResult(Struct, frozen=True):
    file: str
    activity: str
    answer: str
    nearest: str
    confidence: float
    started: list[str]


class Take(Struct, frozen=True):
    """Whether one clip is worth keeping, and why."""

    name: str
    activity: str
    grade: Grade
    text: str


class Findings(Struct, frozen=True):
    grade: Grade
    accuracy: Accuracy | None
    likely: Range | None
    """Where the share within the radius would lie, given endless clips like these."""
    started: float | None
    """The share of tested clips on which `run` started their own activity and no other."""
    untaught_named: float | None
    """The share of an activity's clips that get a name when that activity is left out."""
    other_motion_named: float | None
    """The same for the rendered other motion."""
    summary: list[str]
    classes: list[ClassScore]
    advice: list[Advice]
    clips: list[ClipResult]
    """Those that could be tested."""
    takes: list[Take]
    """Every clip."""

    @property
    def headline(self) -> str:
        return _HEADLINES[self.grade]

    @property
    def columns(self) -> list[str]:
        """The answers of the confusion matrix."""
        names = [score.name for score in self.classes if score.name != IGNORE]
        return [*names, UNKNOWN, *([IDLE] if any(IDLE in score.answers for score in self.classes) else [])]


def find(trial: Trial) -> Findings:
    scores, outcomes = score_classes(trial), trial.outcomes
    activities, overall = [score for score in scores if score.name != IGNORE], accuracy(outcomes)
    advice = advise(trial, scores)
    likely = likely_range(sum(score.named for score in activities), overall.clips) if overall else None
    tested = {outcome.example.clip.name: outcome for outcome in outcomes}
    return Findings(
        _grade(trial, activities, likely, advice),
        overall,
        likely,
        round(sum(score.started for score in activities) / overall.clips, 4) if overall else None,
        *trial.let_in,
        list(_summary(activities, trial, likely)),
        scores,
        advice,
        [
            ClipResult(name, o.truth, o.answer, o.nearest, round(o.confidence, 3), trial.started[name])
            for name, o in tested.items()
        ],
        [
            Take(e.clip.name, e.clip.activity, *_grade_take(trial, e, e.clip.name in tested))
            for e in trial.examples
        ],
    )


def _grade_take(trial: Trial, example: Example, is_tested: bool) -> tuple[Grade, str]:
    activity = example.clip.activity
    if not example.work.wholes:
        return "poor", "Nothing moves in it. Work closer to the camera, or in more light."
    if activity != IGNORE and not (
        example.has_rhythm or example.work.travels or trial.started[example.clip.name]
    ):
        return "poor", "No rhythm was found in it. Work for ten cycles in a row."
    if others := [name for name in trial.started[example.clip.name] if name != activity]:
        return "poor", f"It is taken for {others[0]}."
    if not starts_rightly(trial, example):
        return "fair", "It is unlike the others. If it shows the real thing, record more like it."
    if not is_tested:
        return "unproven", "It can be used. Record another like it, so that it can be tested."
    return "good", "It is turned away." if activity == IGNORE else "It is recognised from the others."


def _grade(
    trial: Trial, scores: Sequence[ClassScore], likely: Range | None, advice: Sequence[Advice]
) -> Grade:
    """By what `run` did with the clips."""
    if not any(starts_rightly(trial, e) for e in trial.examples if e.clip.activity != IGNORE):
        return "poor"
    if likely is None:
        return "unproven"
    if any(score.is_few for score in scores):
        return "poor" if likely.high < _POOR else "unproven"
    share = sum(score.started for score in scores) / sum(score.tested for score in scores)
    if share < _POOR:
        return "poor"
    flawed = any(score.started < WEAK * score.tested for score in scores) or any(
        item.kind in ("never_starts", "not_ignored", "wrong_start", "names_readily") for item in advice
    )
    return "good" if share >= _GOOD and not flawed else "fair"


def _summary(scores: Sequence[ClassScore], trial: Trial, likely: Range | None) -> Iterator[str]:
    if likely is None:
        yield "Nothing was tested: that takes two clips of an activity, from different groups."
        return
    outcomes = [outcome for outcome in trial.outcomes if outcome.truth != IGNORE]
    tested, named = len(outcomes), sum(score.named for score in scores)
    yield (
        f"Accuracy {named / tested:.2f}: {named} of {tested} clips were named rightly when left out "
        f"(likely {likely.low:.2f} to {likely.high:.2f})."
    )
    yield (
        f"Through `run`, {sum(score.started for score in scores)} of the {tested} started under their own "
        "name and no other."
    )
    if len(scores) > 1:
        nearest = sum(outcome.nearest == outcome.truth for outcome in outcomes)
        share = fmean(fmean(name == outcome.truth for name in outcome.windows) for outcome in outcomes)
        yield (
            f"Closed set {nearest / tested:.2f}: {nearest} lay nearest their own activity, "
            f"as did {share:.0%} of the daemon's short windows."
        )
    kinds = "of an activity's clips when it was left out whole", "of rendered other motion"
    parts = [f"{part:.0%} {kind}" for part, kind in zip(trial.let_in, kinds, strict=True) if part is not None]
    if parts:
        yield f"Untaught, yet given a name: {', and '.join(parts)}."
    if len(scores) == 1:
        yield f"With one activity, only clips in {IGNORE} show how well real other work is turned away."
    if untested := sum(score.clips - score.tested for score in scores):
        yield f"Not tested, for want of another clip of the same activity to train on: {untested}."
    if any(score.is_few for score in scores):
        yield f"* marks fewer than {ENOUGH_CLIPS} tested clips: too few for the figure to mean much."
    if not trial.examples[0].clip.group:
        yield "Clips of one person or one sitting flatter these figures; --groups tests them together."
