"""Whether a counter's swings are a rhythm, or chance. This is what stands between tidying up and a relay."""

import math
from itertools import islice

import numpy as np

from repcam.rhythm.counter import Counter
from repcam.rhythm.history import (
    AREA,
    CHANNELS,
    LIGHT,
    LIGHT_SHARE,
    PIXEL,
    TICK_HZ,
    TICKS,
    History,
)
from repcam.rhythm.tone import find_tone

ENOUGH, _ENOUGH_STROKES = 1.0, 1.2  # evidence
_LEAST_SWINGS, _LEAST_S = 6, 1.8
_ONE_WAY = 0.65  # the share of all flow that may be left over after two cycles
_LEAST_PIXELS = 11  # in a swing, for each node that it covers: a trembling outline has fewer
_ONE_SIGNED = 0.9
_SWEEP = 0.15  # nodes


def is_convincing(counter: Counter, share: float = 1.0) -> bool:
    swings = counter.swings
    if (
        counter.evidence < share * (_ENOUGH_STROKES if counter.is_strokes else ENOUGH)
        or len(swings) < _LEAST_SWINGS
        or counter.is_late
    ):
        return False
    return swings[-1].seen - swings[0].begin >= _LEAST_S * TICK_HZ and returns(counter)


def returns(counter: Counter) -> bool:
    """Whether the last two cycles were of some size and went there and back, as traffic does not."""
    swings = list(islice((swing for swing in reversed(counter.swings) if swing.closed), 4))
    area = sum(swing.area for swing in swings)
    net = math.hypot(sum(swing.right for swing in swings), sum(swing.down for swing in swings))
    gross = sum(math.hypot(swing.right, swing.down) for swing in swings) + 0.15 * area
    return net <= _ONE_WAY * gross and area >= _LEAST_PIXELS * PIXEL * counter.nodes * len(swings)


def is_light(counter: Counter, history: History, frame_hz: float) -> bool:
    """Whether the last two cycles were light that came and went, rather than something that moved."""
    swings = [swing for swing in counter.swings if swing.closed][-4:]
    nodes = np.flatnonzero(counter.near)
    totals = history.totals.reshape(TICKS + 2, -1, CHANNELS)
    places = np.stack(np.divmod(nodes, history.shape[1]), axis=1)
    moving, glows = 0, 0
    for swing in swings:
        ticks = np.arange(swing.begin, swing.end + 1) % TICKS
        so_far = (totals[ticks[:, None], nodes] - totals[ticks[0], nodes]).astype(float)
        areas = so_far[..., AREA].sum(axis=1) + 1e-9
        moving += int((np.diff(areas) > 1).sum())
        # An edge that comes out from behind something is all of one sign too, but it sweeps along.
        early = so_far[max(np.searchsorted(areas, areas[-1] / 3), 1) % len(ticks), :, AREA]
        sweep = np.linalg.norm((early / (early.sum() + 1e-9) - so_far[-1, :, AREA] / areas[-1]) @ places)
        one_signed = np.abs(np.diff(so_far[..., LIGHT].sum(axis=1))).sum() / LIGHT_SHARE / areas[-1]
        glows += bool(one_signed > _ONE_SIGNED and sweep < _SWEEP)
    flashes = moving < len(swings) * min(TICK_HZ / frame_hz + 1.2, 0.3 * counter.length)
    return bool(flashes or 2 * glows > len(swings))


def is_too_quick(counter: Counter, history: History, frame_hz: float) -> bool:
    """Whether the motion is above a third of the frame rate, where swings are missed or seen as a beat."""
    if counter.is_strokes:
        return False
    limit_hz = 1.03 * frame_hz / 3
    tone = find_tone(history, counter.near, counter.end)
    is_quick = tone.may_leap(frame_hz) or (tone.share > 0.5 and tone.hertz > frame_hz / 4)
    is_beat = is_quick and tone.hertz > 1.6 * counter.cadence_hz
    return counter.cadence_hz > limit_hz or is_beat or (counter.cadence_hz > 0.7 and tone.hertz > limit_hz)
