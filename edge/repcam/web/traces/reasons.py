"""Why motion started a bout or did not, in the user's words."""

from repcam.clip.answer import classify_trace
from repcam.config.schema import ZoneConfig
from repcam.events import REPEATING, UNKNOWN, Start
from repcam.motion.trace import Trace
from repcam.recognition.model import Model


def why_started(start: Start, zone: ZoneConfig) -> str:
    if zone.line:
        return "Something crossed the line."
    after = f"It started after {start.t - start.began_t:.1f} s"
    if start.activity == UNKNOWN:
        return f"{after}: it repeated, but was unlike all that was taught. It switched no pin."
    if start.activity == REPEATING:
        return f"{after}: the motion repeated, and this zone counts any rhythm."
    return f"{after}: it was like the takes of {start.activity}, with confidence {start.confidence:.2f}."


def why_missed(trace: Trace, zone: ZoneConfig, model: Model | None) -> str:
    """For a trace with a rhythm in it."""
    if zone.line:
        return "It repeated, but this zone counts only what crosses its line."
    if zone.cycle_s:
        return f"It repeated, but not for long enough at about {zone.cycle_s:g} s a cycle, as this zone asks."
    name = classify_trace(model, trace).activity if model else REPEATING
    if model and name not in model.classes:
        nearest = classify_trace(model, trace, closed_set=True).activity
        return f"It repeated, but was unlike all that was taught. The nearest is {nearest}."
    if zone.activities and name not in zone.activities:
        return f"It was like {name}, which is not among this zone's activities."
    if zone.min_cycles:
        return f"It repeated, but this zone waits for {zone.min_cycles} cycles in a row."
    like = f"As a whole it is like {name}, but it" if model else "It repeated, but"
    return f"{like} ended before repcam was sure."


def why_no_rhythm(zone: ZoneConfig) -> str:
    if zone.line:
        return "Something moved, but too little of it crossed the line."
    return "Something moved, but did not repeat three times alike."
