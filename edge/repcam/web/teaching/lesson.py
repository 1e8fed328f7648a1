"""A lesson from cycles that were marked on the page, and what the new bundle makes of their recording."""

import numpy as np
from msgspec.structs import replace

from repcam.bundle.clips import Clip
from repcam.config.schema import ZoneConfig
from repcam.cycles.steps.script import Mark
from repcam.events import REPEATING, Cycle
from repcam.motion.tracer import view_of
from repcam.pipeline import track_bouts
from repcam.recognition.model import Model
from repcam.training.marks import check_motion
from repcam.web.teaching.jobs import Found, Outcome, Shown
from repcam.web.teaching.takes import take_name
from repcam.web.traces.reasons import why_odd
from repcam.web.traces.tape import only, unpack


def lesson_of(shown: Shown) -> Clip:
    """Its trace has no motion but that of the marked cycles."""
    bout, cycles = shown.recording, shown.cycles
    trace = unpack(bout.trace).between(cycles[0][0], cycles[-1][1])
    is_marked = np.any(
        [(began < trace.times[1:]) & (trace.times[1:] <= ended) for began, ended in cycles], axis=0
    )
    trace = only(trace, np.repeat(is_marked, np.diff(trace.offsets)))
    lesson = Clip(take_name(bout), bout.activity, trace, "", cycles, view_of(shown.rect), shown.steps)
    check_motion(lesson, lambda cycle: f"the cycle from {cycle[0]:g} to {cycle[1]:g} s")
    return lesson


def try_lesson(shown: Shown, model: Model, outcome: Outcome) -> Outcome:
    """It goes by what `run` counts."""
    trace, zone = (
        unpack(shown.recording.trace),
        ZoneConfig(*shown.rect, name=shown.zone, cycle_s=shown.cycle_s),
    )
    bouts = track_bouts(next(trace.samples()), zone, model)
    events = [*(event for sample in trace.samples() for event in bouts.feed(sample)), *bouts.finish("ended")]
    name = REPEATING if zone.only_counts else shown.recording.activity
    found = [
        Found(
            float(steps[0].began_t if (steps := one.inside.steps) else one.began_t),
            float(one.ended_t),
            [Mark(step.name, float(step.ended_t)) for step in steps or ()],
            why_odd(one) if one.odd else "",
        )
        for one in events
        if isinstance(one, Cycle) and one.activity == name
    ]
    harms = outcome.harms
    if not all(any(one.began_s < b and a < one.ended_s for one in found) for a, b in shown.cycles):
        harms = [*harms, "It misses a cycle that you marked. Mark two or three, each from the same point."]
    effect = (
        f"It counts {len(found)} cycle{'s' * (len(found) != 1)} in this recording, as the timeline shows."
    )
    return replace(outcome, effects=[effect], harms=harms, found=found)
