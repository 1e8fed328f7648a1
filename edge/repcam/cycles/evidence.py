"""Whether a counter's swings are a rhythm, or chance. This is what stands between tidying up and a relay."""

import math
from itertools import islice

from repcam.cycles.counter import Counter
from repcam.cycles.history import (
    PIXEL,
    TICK_HZ,
    History,
)
from repcam.cycles.tone import find_tone

ENOUGH, _ENOUGH_STROKES = 1.0, 1.2  # evidence
_LEAST_SWINGS, LEAST_S = 6, 1.8
_ONE_WAY = 0.65  # the share of all flow that may be left over after two cycles
_LEAST_PIXELS = 11  # in a swing, for each node that it covers: a trembling outline has fewer


def is_convincing(counter: Counter, share: float = 1.0) -> bool:
    swings = counter.swings
    if (
        counter.evidence < share * (_ENOUGH_STROKES if counter.is_strokes else ENOUGH)
        or len(swings) < _LEAST_SWINGS
        or counter.is_late
    ):
        return False
    return swings[-1].seen - swings[0].begin >= LEAST_S * TICK_HZ and returns(counter)


def returns(counter: Counter) -> bool:
    """Whether the last two cycles were of some size and went there and back, as traffic does not."""
    swings = list(islice((swing for swing in reversed(counter.swings) if swing.closed), 4))
    area = sum(swing.area for swing in swings)
    net = math.hypot(sum(swing.right for swing in swings), sum(swing.down for swing in swings))
    gross = sum(math.hypot(swing.right, swing.down) for swing in swings) + 0.15 * area
    return net <= _ONE_WAY * gross and area >= _LEAST_PIXELS * PIXEL * counter.nodes * len(swings)


def is_too_quick(counter: Counter, history: History, frame_hz: float) -> bool:
    """Whether the motion is above a third of the frame rate, where swings are missed or seen as a beat."""
    if counter.is_strokes:
        return False
    limit_hz = 1.03 * frame_hz / 3
    tone = find_tone(history, counter.near, counter.end)
    # Above the limit, aliases take much of a tone's power.
    rules = tone.share > (0.35 if tone.hertz > limit_hz else 0.5)
    is_quick = tone.may_leap(frame_hz) or (rules and tone.hertz > frame_hz / 4)
    is_beat = is_quick and tone.hertz > 1.6 * counter.cadence_hz
    return counter.cadence_hz > limit_hz or is_beat or (counter.cadence_hz > 0.7 and tone.hertz > limit_hz)
