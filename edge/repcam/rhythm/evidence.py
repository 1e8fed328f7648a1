"""Whether a counter's swings are a rhythm, or chance. This is what stands between tidying up and a relay."""

import math
from itertools import islice

import numpy as np

from repcam.rhythm.counter import Counter
from repcam.rhythm.history import CHANNELS, DOWN, LIGHT, PIXEL, RIGHT, TICK_HZ, TICKS, History

ENOUGH, _ENOUGH_STROKES = 1.0, 1.2  # evidence
_LEAST_SWINGS, _LEAST_S = 6, 1.8
_ONE_WAY = 0.65  # the share of all flow that may be left over after two cycles
_LEAST_PIXELS = 10  # in a swing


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
    return net <= _ONE_WAY * gross and area >= _LEAST_PIXELS * PIXEL * len(swings)


def is_too_quick(counter: Counter, history: History, frame_hz: float) -> bool:
    """Whether the motion is above a third of the frame rate, where swings are missed or seen as a beat."""
    if counter.is_strokes:
        return False
    limit_hz = 1.03 * frame_hz / 3
    ticks = np.arange(history.tick - 64, history.tick + 1) % TICKS
    nodes = np.flatnonzero(counter.near)
    motion = np.diff(history.totals.reshape(TICKS + 2, -1, CHANNELS)[ticks[:, None], nodes], axis=0).astype(
        float
    )
    rows, columns = np.divmod(nodes, history.shape[1])
    # Net flow and the centroid of the brightness follow the fundamental, however far things leap.
    flow = motion[..., [RIGHT, DOWN]].sum(axis=1)
    lean = motion[..., LIGHT] @ np.stack([rows - rows.mean(), columns - columns.mean()], axis=1)
    power = np.abs(np.fft.rfft(np.hstack([flow, lean]) * np.hanning(64)[:, None], 256, axis=0)) ** 2
    hertz = np.fft.rfftfreq(256, 1 / TICK_HZ)
    power = power.sum(axis=1) * (hertz > 0.7)
    return counter.cadence_hz > limit_hz or (counter.cadence_hz > 0.7 and hertz[power.argmax()] > limit_hz)
