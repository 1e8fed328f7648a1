"""Checks the cycles and steps that the user has marked, in a video or on the page."""

import math
import unicodedata
from collections.abc import Callable, Sequence

from repcam.bundle.clips import MOST_STEPS, Clip
from repcam.cycles.lessons import check_steps
from repcam.cycles.steps.script import Mark, StillStepError
from repcam.errors import InputError

_LEAST_FRAMES, _LEAST_CELLS = 3, 20
_BY_EYE_S = 0.3  # by which the last step's end may miss the cycle's


def checked_steps(cycle: tuple[float, float], typed: Sequence[tuple[str, float]]) -> tuple[Mark, ...]:
    """Each name with its end. They must fill the cycle, in their order."""
    if len(typed) > MOST_STEPS:
        raise InputError(f"{len(typed)} steps are too many; a cycle has at most {MOST_STEPS}")
    steps, (began_s, ended_s) = list[Mark](), cycle
    for text, t in typed:
        name = unicodedata.normalize("NFC", " ".join(text.encode(errors="replace").decode().split()))
        if not 0 < len(name) <= 64 or any(unicodedata.category(letter) == "Cc" for letter in name):
            raise InputError(f"step {len(steps) + 1} needs a name of 1 to 64 characters")
        if name.casefold() in (step.name.casefold() for step in steps):
            raise InputError(f"two steps are named {name!r}; give each its own name")
        is_last = len(steps) == len(typed) - 1
        if not (math.isfinite(t) and began_s < t < ended_s + _BY_EYE_S * is_last):
            raise InputError(
                f"step {name!r} ends at {t:g} s, outside its cycle of {began_s:g} to {ended_s:g} s; "
                "give its end on the same clock"
            )
        if steps and t <= steps[-1].ended_t:
            raise InputError(
                f"step {name!r} ends at {t:g} s, and so overlaps {steps[-1].name!r}, which ends at "
                f"{steps[-1].ended_t:g} s; give the steps in their order"
            )
        steps.append(Mark(name, t))
    if steps and steps[-1].ended_t < ended_s - _BY_EYE_S:
        raise InputError(
            f"the last step, {steps[-1].name!r}, ends at {steps[-1].ended_t:g} s and its cycle at "
            f"{ended_s:g} s; end them together, or name the rest"
        )
    return tuple(steps)


def check_motion(lesson: Clip, named: Callable[[tuple[float, float]], str]) -> None:
    """`named` gives a cycle in the user's words."""
    for cycle in lesson.cycles:
        part = lesson.trace.between(*cycle)
        if len(part.moments) < _LEAST_FRAMES:
            raise InputError(f"{named(cycle)} is too short; a cycle needs {_LEAST_FRAMES} frames")
        if len(part.cells) < _LEAST_CELLS or len(set(part.offsets.tolist())) <= _LEAST_FRAMES:
            raise InputError(f"nothing moves in {named(cycle)}; check the times, and the zone")
    try:
        if lesson.steps:
            check_steps(lesson.lesson)
    except StillStepError as error:
        raise InputError(
            f"step {error.args[0]!r} holds no motion, or next to none; join it to the one beside it"
        ) from None
