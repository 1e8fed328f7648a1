"""What to mend or film next, in plain words, the most pressing first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from repcam.bundle.clips import Clip
from repcam.events import UNKNOWN
from repcam.recognition.model import IGNORE
from repcam.training.validate import Outcome
from repcam.training.verdict.scores import ENOUGH_CLIPS, ClassScore, is_right, starts_rightly
from repcam.training.verdict.trial import Trial

WEAK = 0.75
"""A class of which a smaller share is named rightly needs work."""
READY = 0.25
"""A bundle that names a larger share of untaught activities does so too readily."""
_ALIKE = 0.15  # of two classes' clips, that lie nearer to the other
_NEARER = 1.4  # times, to another name than to its own: the label is then the likelier fault


class Advice(Struct, frozen=True):
    kind: str
    text: str
    activities: list[str] = []
    clips: list[str] = []


def advise(trial: Trial, scores: Sequence[ClassScore]) -> list[Advice]:
    return [
        *_about_motion(trial),
        *_about_run(trial),
        *map(_about_copies, trial.copies),
        *_about_mistakes(trial.outcomes, scores),
        *_about_numbers(scores),
    ]


def _about_motion(trial: Trial) -> Iterator[Advice]:
    examples, model = trial.examples, trial.model
    silent = [e for e in examples if e.work.wholes and not e.has_rhythm and not trial.started[e.clip.name]]
    if still := [example.clip.name for example in examples if not example.work.wholes]:
        text = "Left out of training, as nothing moves in them. Film closer or in more light, or remove them."
        yield Advice("still", text, clips=still)
    activities = [activity for activity in model.activities if activity.name != IGNORE]
    on_the_spot = [activity for activity in activities if not activity.travels]
    rhythmic = {activity.name for activity in on_the_spot if activity.cadence_hz or activity.rest_s}
    rhythmic |= {activity.name for activity in on_the_spot} & set().union(*trial.started.values())
    if names := [activity.name for activity in on_the_spot if activity.name not in rhythmic]:
        text = (
            f"No clip of {_listed(names)} has a rhythm. The daemon waits for one, so it can never start "
            "on what these clips show. Film ten or more cycles in a row."
        )
        yield Advice("never_starts", text, names)
    if names := [activity.name for activity in activities if activity.travels]:
        text = (
            f"The motion of {_listed(names)} crosses the picture, so the daemon can start it for any "
            f"passer-by. It switches only a pin that names it. If it is not work, move its clips to {IGNORE}."
        )
        yield Advice("travels", text, names)
    if ragged := [example.clip.name for example in silent if example.clip.activity in rhythmic]:
        text = (
            "The repeating motion in these clips is too short, faint or uneven for the daemon to start on. "
            "They are still trained on. Check that each shows ten or more cycles in a row, from close by."
        )
        yield Advice("no_rhythm", text, clips=ragged)


def _about_run(trial: Trial) -> Iterator[Advice]:
    """What whole clips do not show. Those with no rhythm, or no right answer, have their own advice."""
    wrong = {outcome.example.clip.name for outcome in trial.outcomes if not is_right(outcome)}
    failed = [
        example.clip
        for example in trial.examples
        if (example.has_rhythm or example.work.travels or example.clip.activity == IGNORE)
        and example.clip.name not in wrong
        and not starts_rightly(trial, example)
    ]
    if names := [clip.name for clip in failed if not trial.started[clip.name]]:
        text = (
            "Judged whole, these clips are named rightly, yet the daemon, which sees a few cycles at a time, "
            "did not start on them. Film more like them, each with ten or more cycles in a row."
        )
        yield Advice("no_start", text, clips=names)
    if names := [clip.name for clip in failed if trial.started[clip.name]]:
        text = "The daemon started another activity on these clips. Check that each shows only its own."
        yield Advice("wrong_start", text, clips=names)
    if (share := trial.let_in.activities or 0) > READY:
        text = (
            f"It readily names what it was not taught: {share:.0%} of an activity's clips get a name when "
            f"that activity is left out. Film from the camera's place, and put other work in {IGNORE}."
        )
        yield Advice("names_readily", text)


def _about_copies(copies: Sequence[Clip]) -> Advice:
    names = sorted({clip.activity for clip in copies})
    text = "These look like duplicates of one clip. Keep one, as a copy teaches nothing."
    if len(names) > 1:
        text = f"These look like duplicates, yet are filed under {_listed(names)}. Keep the right one."
    return Advice("duplicate", text, names, [clip.name for clip in copies])


def _about_mistakes(outcomes: Sequence[Outcome], scores: Sequence[ClassScore]) -> Iterator[Advice]:
    tested = {score.name: score.tested for score in scores}
    wrong = [outcome for outcome in outcomes if outcome.example.work.wholes and not is_right(outcome)]
    pairs, suspects = defaultdict(list), defaultdict(list)
    for outcome in wrong:
        if outcome.truth not in (IGNORE, outcome.nearest):
            pairs[tuple(sorted((outcome.truth, outcome.nearest)))].append(outcome)
    explained: set[str] = set()
    for (first, second), mixed in sorted(pairs.items(), key=lambda pair: -len(pair[1])):
        if len(mixed) >= max(2, _ALIKE * (both := tested[first] + tested[second])):
            text = (
                f"{first} and {second} look alike: {len(mixed)} of {both} clips lie nearer to the other. "
                "Check the labels; then film from a side where they differ, or make them one activity."
            )
            explained.update(_names(mixed))
            yield Advice("alike", text, [first, second], _names(mixed))
    wrong = [outcome for outcome in wrong if outcome.example.clip.name not in explained]
    for outcome in wrong:
        is_far = outcome.relative_distances.get(outcome.truth, 0) > _NEARER * outcome.relative_distance
        if outcome.answer != UNKNOWN and (is_far or outcome.truth == IGNORE):
            suspects[outcome.truth, outcome.answer].append(outcome)
    for (truth, answer), some in sorted(suspects.items(), key=lambda pair: -len(pair[1])):
        if truth == IGNORE:
            text = (
                f"Filed under {IGNORE}, yet taken for {answer}. If that is wrong, add more clips like them."
            )
            yield Advice("not_ignored", text, [answer], _names(some))
        else:
            text = f"May be mislabelled: filed under {truth}, yet much like {answer}."
            yield Advice("mislabelled", text, [truth, answer], _names(some))
    if strays := [outcome for outcome in wrong if outcome.answer == UNKNOWN]:
        text = "Unlike the other clips, and so unknown. If they show the real thing, film more like them."
        yield Advice("unusual", text, clips=_names(strays))


def _about_numbers(scores: Sequence[ClassScore]) -> Iterator[Advice]:
    scores = [score for score in scores if score.name != IGNORE]
    if names := [score.name for score in scores if score.clips < ENOUGH_CLIPS]:
        text = (
            f"Film more clips of {_listed(names)}: {ENOUGH_CLIPS} or more each, and not all at one sitting."
        )
        yield Advice("few_clips", text, names)
    if names := [s.name for s in scores if s.clips >= ENOUGH_CLIPS and s.named < WEAK * s.tested]:
        text = f"Film more clips of {_listed(names)}, from the camera's place: under {WEAK:.0%} were right."
        yield Advice("weak", text, names)


def _names(outcomes: Sequence[Outcome]) -> list[str]:
    return [outcome.example.clip.name for outcome in outcomes]


def _listed(names: Sequence[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]
