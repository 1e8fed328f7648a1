"""Reads the cycles that the user has marked in a video."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from msgspec.structs import replace

from repcam.bundle.clips import MOST_SHOWN, Clip
from repcam.config.schema import LONGEST_CYCLE_S, ZoneConfig
from repcam.cycles.steps.script import Mark
from repcam.errors import InputError
from repcam.events import REPEATING, Cycle, Event
from repcam.motion.trace import Sample, collect
from repcam.motion.tracer import Tracer, view_of
from repcam.pipeline import Pipeline
from repcam.recognition.model import Model
from repcam.recognition.recipe import Recipe
from repcam.recognition.windows import WINDOW_CYCLES
from repcam.rect import Rect
from repcam.sources.file import VideoError, read_video
from repcam.training.examples import mask_settings
from repcam.training.marks import check_motion

_OVERLAP = 0.1  # of a cycle, by which marks made by eye may overlap
_LAST_FRAME_S = 0.25  # a player shows a video as longer than its last frame's time
_MARGIN_S = 5.0


def read_lesson(
    video: Path,
    activity: str,
    cycles: Sequence[tuple[float, float]],
    recipe: Recipe,
    zone: Rect,
    ignore: Sequence[Rect],
    fps: float | None,
    steps: tuple[Mark, ...] = (),
) -> Clip:
    """`cycles` are in order. The clip's trace has no motion but theirs."""
    if len(cycles) > MOST_SHOWN:
        raise InputError(f"{len(cycles)} cycles are marked; give at most {MOST_SHOWN}")
    for one, then in pairwise(cycles):
        if one[1] - then[0] > _OVERLAP * min(one[1] - one[0], then[1] - then[0]):
            raise InputError(f"{_named(one)} and {_named(then)} overlap; mark each cycle once")
    if too_long := [one for one in cycles if one[1] - one[0] > LONGEST_CYCLE_S]:
        raise InputError(f"{_named(too_long[0])}: is too long; a cycle lasts at most {LONGEST_CYCLE_S} s")
    tracer = Tracer(mask_settings(recipe), recipe.colour, zone, ignore)

    def samples() -> Iterator[Sample]:
        t = 0.0
        for frame in read_video(video, colour=recipe.colour, fps=fps):
            if not frame.timed:
                raise VideoError(video, "states no frame rate, so its seconds are unknown; give --fps")
            if (t := frame.t) > cycles[-1][1]:
                return
            if (sample := tracer.feed(frame)) and t > cycles[0][0]:
                is_marked = any(began_s < t <= ended_s for began_s, ended_s in cycles)
                yield sample if is_marked else sample._replace(cells=sample.cells[:0])
        if cycles[-1][1] > t + _LAST_FRAME_S:
            raise InputError(f"{video}: lasts {t:.1f} s, so {_named(cycles[-1])} lies outside it")

    trace = collect(samples())
    name = f"{activity}/{video.stem}".encode(errors="replace").decode()
    lesson = Clip(name, activity, trace, "", tuple(cycles), view_of(zone), steps)
    try:
        check_motion(lesson, _named)
    except InputError as error:
        raise InputError(f"{video}: {error}") from None
    return lesson


def counted_again(
    video: Path, lesson: Clip, model: Model, zone: ZoneConfig, ignore: Sequence[Rect], fps: float | None
) -> int:
    """How many of the marked cycles `run` counts under their name, with a few cycles' time on each side."""
    margin_s = max(_MARGIN_S, *(WINDOW_CYCLES * (ended_s - began_s) for began_s, ended_s in lesson.cycles))
    pipeline, events = Pipeline(model, replace(zone, min_cycles=1, activities=()), ignore), list[Event]()
    for frame in read_video(video, colour=model.needs_colour, fps=fps):
        if frame.t > lesson.cycles[-1][1] + margin_s:
            break
        if frame.t >= lesson.cycles[0][0] - margin_s:
            events += pipeline.feed(frame)
    events += pipeline.finish("ended")
    name = REPEATING if zone.only_counts else lesson.activity
    own = [one for one in events if isinstance(one, Cycle) and one.activity == name]
    return sum(
        any(one.began_t < ended_s and began_s < one.ended_t for one in own)
        for began_s, ended_s in lesson.cycles
    )


def _named(cycle: tuple[float, float]) -> str:
    return f"--cycle {cycle[0]:g}-{cycle[1]:g}"
