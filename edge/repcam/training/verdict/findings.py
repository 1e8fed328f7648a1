"""The verdict as data. The terminal and the page show it, and `evaluate --json` prints it."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Literal

from msgspec import Struct

from repcam.bundle.read import Accuracy
from repcam.events import IDLE, UNKNOWN
from repcam.recognition.model import IGNORE
from repcam.training.examples import Example
from repcam.training.validate import Outcome, accuracy
from repcam.training.verdict.advice import WEAK, Advice, advise
from repcam.training.verdict.scores import (
    ENOUGH_CLIPS,
    ClassScore,
    Range,
    is_right,
    likely_range,
    score_classes,
)
from repcam.training.verdict.trial import Trial

Grade = Literal["good", "fair", "poor", "unproven"]
_GOOD, _POOR = 0.9, 0.7  # shares of the clips named rightly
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
    examples, _, model, outcomes, _ = trial
    scores = score_classes(examples, outcomes, model)
    activities, overall = [score for score in scores if score.name != IGNORE], accuracy(outcomes)
    advice = advise(trial, scores)
    likely = likely_range(sum(score.named for score in activities), overall.clips) if overall else None
    return Findings(
        _grade(activities, overall, likely, advice),
        overall,
        likely,
        list(_summary(activities, trial, likely)),
        scores,
        advice,
        [
            ClipResult(o.example.clip.name, o.truth, o.answer, o.nearest, round(o.confidence, 3))
            for o in outcomes
        ],
        list(_takes(trial)),
    )


def _takes(trial: Trial) -> Iterator[Take]:
    outcomes = {outcome.example.clip.name: outcome for outcome in trial.outcomes}
    for example in trial.examples:
        yield Take(
            example.clip.name, example.clip.activity, *grade_take(example, outcomes.get(example.clip.name))
        )


def grade_take(example: Example, outcome: Outcome | None) -> tuple[Grade, str]:
    """`outcome` is what a model of the other clips made of it, if there are any."""
    if not example.work.wholes:
        return "poor", "Nothing moves in it. Work closer to the camera, or in more light."
    if example.clip.activity != IGNORE and not (example.bouts or example.work.travels):
        return "poor", "No rhythm was found in it. Work for ten cycles in a row."
    if outcome is None:
        return "unproven", "It can be used. It takes another like it to test it."
    if is_right(outcome):
        return (
            "good",
            "It is turned away." if outcome.truth == IGNORE else "It is recognised from the others.",
        )
    if outcome.answer == UNKNOWN:
        return "fair", "It is unlike the others. If it shows the real thing, record more like it."
    return "poor", f"It is taken for {outcome.answer}."


def _grade(
    scores: Sequence[ClassScore], overall: Accuracy | None, likely: Range | None, advice: Sequence[Advice]
) -> Grade:
    if overall is None or likely is None:
        return "unproven"
    if any(score.is_few for score in scores):
        return "poor" if likely.high < _POOR else "unproven"
    if overall.within_radius < _POOR:
        return "poor"
    flawed = any(score.named < WEAK * score.tested for score in scores) or any(
        item.kind in ("never_starts", "not_ignored") for item in advice
    )
    return "good" if overall.within_radius >= _GOOD and not flawed else "fair"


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
    if len(scores) > 1:
        nearest = sum(outcome.nearest == outcome.truth for outcome in outcomes)
        share = fmean(fmean(name == outcome.truth for name in outcome.windows) for outcome in outcomes)
        yield (
            f"Closed set {nearest / tested:.2f}: {nearest} lay nearest their own activity, "
            f"as did {share:.0%} of the daemon's short windows."
        )
    else:
        yield f"With one activity, this does not show that other motion is turned away; clips in {IGNORE} do."
    if untested := sum(score.clips - score.tested for score in scores):
        yield f"Not tested, for want of another clip of the same activity to train on: {untested}."
    if any(score.is_few for score in scores):
        yield f"* marks fewer than {ENOUGH_CLIPS} tested clips: too few for the figure to mean much."
    if not trial.examples[0].clip.group:
        yield "Clips of one person or one sitting flatter these figures; --groups tests them together."
