"""What a new bundle would do to the motion at hand, against the one in use. It goes by what `run` starts."""

from collections.abc import Iterator, Sequence

from repcam.bundle.clips import Clip
from repcam.clip.bouts import named_bouts
from repcam.recognition.model import IGNORE, Model
from repcam.training.verdict.advice import WEAK
from repcam.training.verdict.findings import Findings

_MOST_TRIED = 12  # of an activity
_COPIES = (0, 0.7, 0.87), (0.3, 1, 1.15), (0.15, 0.85, 1)  # the part of a take, and its times stretched


class Effects:
    def __init__(self, old: Model | None, new: Model, renamed: dict[str, str]) -> None:
        self._old, self._new, self._renamed = old, new, renamed

    def before(self, clip: Clip) -> set[str]:
        return {self._renamed.get(name, name) for name in _started(clip, self._old)} if self._old else set()

    def after(self, clip: Clip) -> set[str]:
        return _started(clip, self._new)

    def losses(self, clips: Sequence[Clip], is_correction: bool) -> Iterator[str]:
        """`clips` are takes and recent bouts, oldest first, each under the activity that it should start."""
        for activity in self._new.classes:
            tries = [one for one in clips if one.activity == activity][-_MOST_TRIED:]
            tries += [copy for one in tries for copy in _like(one)] if is_correction else []
            starting = [one for one in tries if activity in self.before(one)]
            if lost := sum(activity not in self.after(one) for one in starting):
                yield (
                    f"Real “{activity}” would be missed: it would no longer start in {lost} of "
                    f"{len(starting)} trials with its takes and recent bouts."
                )

    def of_new(self, clips: Sequence[Clip], is_correction: bool) -> Iterator[tuple[bool, str]]:
        """Whether each is a harm. A correction is meant to change what the motion is taken for."""
        for clip in clips:
            it = "This motion" if len(clips) == 1 else "A bout"
            after, others = self.after(clip), self.before(clip) - {clip.activity}
            if clip.activity == IGNORE:
                fate = f"still start “{min(after)}”" if after else "be turned away"
                yield bool(after), f"{it} would {fate}."
            elif others and not is_correction:
                yield True, f"{it} is meant as “{clip.activity}”, but repcam takes it for “{min(others)}”."
            elif clip.activity not in after:
                yield True, f"{it} would not start “{clip.activity}”, even so."
            elif len(clips) == 1:
                yield False, f"{it} would start “{clip.activity}”."


def narrowed(findings: Findings) -> Iterator[str]:
    """The activities that know little beyond their own takes."""
    for score in findings.classes:
        if score.name != IGNORE and score.started < WEAK * score.tested:
            yield (
                f"Real “{score.name}” would be missed: with each of its takes left out in turn, only "
                f"{score.started} of {score.tested} started."
            )


def _like(clip: Clip) -> Iterator[Clip]:
    """A model knows its takes by heart. Parts of them, at another pace, stand for the bouts to come."""
    began_s, length_s = clip.trace.times[0], clip.trace.duration_s
    for first, last, pace in _COPIES:
        part = clip.trace.between(began_s + first * length_s, began_s + last * length_s)
        yield clip._replace(trace=part._replace(times=part.times * pace))


def _started(clip: Clip, model: Model) -> set[str]:
    return {start.activity for start, _ in named_bouts(clip.trace, model)}
