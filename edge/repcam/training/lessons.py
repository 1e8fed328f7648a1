"""Trains on cycles that the user has shown, which are too few for the search to find."""

from collections.abc import Sequence
from itertools import count

from repcam.bundle.clips import MOST_SHOWN, Clip, footage_digest
from repcam.clip.bouts import FoundBout
from repcam.cycles.lattice import Lattice
from repcam.cycles.lessons import shown_template
from repcam.cycles.span import Span
from repcam.errors import InputError
from repcam.motion.trace import EVERYWHERE, Trace, collect
from repcam.recognition.windows import WINDOW_CYCLES, WINDOW_S
from repcam.sources.frame import WHOLE_FRAME


def with_lesson(clips: Sequence[Clip], new: Clip) -> list[Clip]:
    """Cycles that are shown again replace themselves, which is also how a wrong name is mended."""
    others = [clip for clip in clips if footage_digest(clip.trace) != footage_digest(new.trace)]
    if sum(bool(clip.cycles) for clip in others) >= MOST_SHOWN:
        raise InputError(f"a bundle holds at most {MOST_SHOWN} lessons; give the zone another bundle")
    taken = {clip.name for clip in others}
    name = next(name for n in count(1) if (name := new.name + f" ({n})" * (n > 1)) not in taken)
    return sorted([*others, new._replace(name=name)], key=lambda clip: clip.name)


def rehearsed(clip: Clip) -> tuple[Trace, FoundBout]:
    """The shown cycles over and over, until they fill windows like those that `run` judges."""
    lattice = Lattice(clip.trace.grid, WHOLE_FRAME)
    template = shown_template(clip.lesson, lattice, clip.view)
    box = lattice.box(template.area) if template else EVERYWHERE
    samples, spans, t = [], list[Span](), 0.0
    while len(spans) < WINDOW_CYCLES + len(clip.cycles) - 1 or t < 1.5 * WINDOW_S:
        part = clip.trace.between(*clip.cycles[len(spans) % len(clip.cycles)])
        shift = t - part.times[0]
        samples += [one._replace(since=one.since + shift, t=one.t + shift) for one in part.samples()]
        spans.append(Span(clip.activity, t, t := t + max(part.duration_s, 0.05), 1.0, 0.0, box))
    return collect(samples), FoundBout(0.0, t, spans, len(spans) / t, is_trimmed=False)
