"""Why motion started a bout or did not, in the user's words."""

from collections.abc import Sequence

from repcam.bouts.labels import Explanation
from repcam.config.schema import ZoneConfig
from repcam.events import REPEATING, UNKNOWN, Cycle, Start
from repcam.recognition.model import IGNORE
from repcam.recognition.naming import FAR
from repcam.training.rhythms import Rhythm


def why_started(start: Start, zone: ZoneConfig) -> str:
    if zone.line:
        return "Something crossed the line."
    after = f"It started after {start.t - start.began_t:.1f} s"
    if start.activity == UNKNOWN:
        return f"{after}: it repeated, but was unlike all that was taught. It switched no pin."
    if start.activity == REPEATING:
        return f"{after}: the motion repeated, and this zone counts any rhythm."
    return f"{after}: it was like the takes of {start.activity}, with confidence {start.confidence:.2f}."


def why_missed(rhythm: Rhythm, zone: ZoneConfig, explanations: Sequence[Explanation]) -> str:
    """By what the live path made of it at the time."""
    if zone.line:
        return "It repeated, but this zone counts only what crosses its line."
    if zone.min_cycles and rhythm.cycles < zone.min_cycles:
        return f"It repeated, but this zone waits for {zone.min_cycles} cycles in a row."
    seen = max(explanations, key=lambda one: _shared_s(one, rhythm), default=None)
    if seen is None or _shared_s(seen, rhythm) <= 0:
        pace = f" at about {zone.cycle_s:g} s a cycle" if zone.cycle_s else ""
        return f"It repeated, but not clearly enough{pace} to be believed."
    if seen.nearest == IGNORE:
        return "It was like motion that was taught to be turned away."
    if seen.nearest and seen.radii and seen.radii >= 1:
        how = "unlike all that was taught" if seen.radii > FAR else "not quite like what was taught"
        return f"It was {how}. The nearest is {seen.nearest}: distance {seen.radii:.2f}, limit 1."
    if seen.nearest and zone.activities and seen.nearest not in zone.activities:
        return f"It was like {seen.nearest}, which is not among this zone's activities."
    return (
        f"It {f'was like {seen.nearest}' if seen.nearest else 'repeated'}, but ended before repcam was sure."
    )


def why_no_rhythm(zone: ZoneConfig) -> str:
    if zone.line:
        return "Something moved, but too little of it crossed the line."
    return "Something moved, but did not repeat three times alike."


def _shared_s(seen: Explanation, rhythm: Rhythm) -> float:
    return min(seen.ended_t, rhythm.end_s) - max(seen.began_t, rhythm.start_s)


def why_odd(cycle: Cycle) -> str:
    inside = cycle.inside
    done = [step.name for step in inside.steps or ()]
    if inside.left_out:
        return f"It left out {', '.join(f'“{name}”' for name in inside.left_out)}."
    if done and tuple(done) != inside.planned:
        return f"Its steps were {', '.join(done)}."
    words = {
        "size": f"Its size was {cycle.size:.0%} of the usual.",
        "time": "It was far quicker or slower than usual.",
        "match": "Its motion was unlike the usual.",
        "steps": "A part of it was missing, repeated or out of turn.",
    }
    return " ".join(words[why] for why in inside.why)
