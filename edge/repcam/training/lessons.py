"""Trains on cycles that the user has shown, which are too few for the search to find."""

from collections.abc import Sequence
from itertools import count

from repcam.bundle.clips import MOST_SHOWN, Clip
from repcam.clip.bouts import FoundBout
from repcam.cycles.lattice import Lattice
from repcam.cycles.lessons import shown_template
from repcam.cycles.span import Span
from repcam.errors import InputError
from repcam.motion.trace import EVERYWHERE, Sample, Trace, collect
from repcam.recognition.windows import WINDOW_CYCLES, WINDOW_S
from repcam.rect import WHOLE_FRAME

_RESTS = 0.0, 0.5, 1.5, 4.0  # in cycles
_LONGEST_REST_S = 15.0


def with_lesson(clips: Sequence[Clip], new: Clip) -> list[Clip]:
    """Cycles that are shown again replace themselves, which is also how a wrong name is mended."""
    others = [clip for clip in clips if not _replaces(new, clip)]
    if sum(bool(clip.cycles) for clip in others) >= MOST_SHOWN:
        raise InputError(f"a bundle holds at most {MOST_SHOWN} lessons; give the zone another bundle")
    taken = {clip.name for clip in others}
    name = next(name for n in count(1) if (name := new.name + f" ({n})" * (n > 1)) not in taken)
    return sorted([*others, new._replace(name=name)], key=lambda clip: clip.name)


def _replaces(new: Clip, old: Clip) -> bool:
    """Marks are seldom the same twice, and one work under two names would shrink every radius."""
    if not old.cycles:
        return False
    now, before = (
        {(one.t, one.cells.tobytes()) for one in clip.trace.samples() if len(one.cells)}
        for clip in (new, old)
    )
    return 2 * len(now & before) > (
        len(before) if new.activity == old.activity else min(len(now), len(before))
    )


def rehearsed(clip: Clip) -> tuple[Trace, list[FoundBout]]:
    """The shown cycles over and over, until they fill windows like those that `run` judges.

    The classifier sees rests, and a lesson does not tell how long they will be, so there is a bout for each.
    """
    lattice = Lattice(clip.trace.grid, WHOLE_FRAME)
    template = shown_template(clip.lesson, lattice, clip.view)
    box = lattice.box(template.area) if template else EVERYWHERE
    samples, bouts, t = list[Sample](), [], 0.0
    for rest in _RESTS:
        spans, began_t = list[Span](), t
        while len(spans) < WINDOW_CYCLES + len(clip.cycles) - 1 or t - began_t < 1.5 * WINDOW_S:
            part = clip.trace.between(*clip.cycles[len(spans) % len(clip.cycles)])
            shift, shown = t - part.times[0], list(part.samples())
            samples += [one._replace(since=one.since + shift, t=one.t + shift) for one in shown]
            spans.append(Span(clip.activity, t, t := t + max(part.duration_s, 0.05), 1.0, 0.0, box))
            frame_s = (t - spans[-1].began_t) / len(shown)
            for _ in range(round(min(rest * part.duration_s, _LONGEST_REST_S) / frame_s)):
                samples.append(shown[0]._replace(since=t, t=(t := t + frame_s), cells=shown[0].cells[:0]))
        cadence_hz = None if rest else len(spans) / (t - began_t)
        bouts.append(FoundBout(began_t, t, spans, cadence_hz, is_trimmed=False))
    return collect(samples), bouts
