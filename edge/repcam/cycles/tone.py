"""Quick motion, seen through its moments.

What leaps from frame to frame shows no true direction, and at every node its harmonics fold back into slow
beats. The centroid of its brightness has hardly any.
"""

from typing import NamedTuple

import numpy as np

from repcam.cycles.history import AREA, CHANNELS, DOWN, LIGHT, LIGHT_SHARE, RIGHT, TICK_HZ, TICKS, History
from repcam.cycles.period import Pattern

_LEAPING_FRAMES = 9  # motion may leap if a cycle has fewer
_PURE, _UNDERTONE = 0.75, 0.03  # shares of the power that leave no doubt which is the fundamental
_TICKS = 64
_WINDOW = np.hanning(_TICKS)[:, None]
_HERTZ = np.fft.rfftfreq(4 * _TICKS, 1 / TICK_HZ)
_SLOWEST_HZ = 0.7
_MARGIN = 2  # nodes round a pattern, which may have caught only a part of the motion
_SYMMETRIC = 3  # times the power in the second moments
_BUSY = 0.08  # of the busiest node's area


class Tone(NamedTuple):
    hertz: float
    share: float
    """Of the power, within 1 Hz of it."""
    undertone: float
    """The power at half of it, against its own."""

    def may_leap(self, frame_hz: float) -> bool:
        return self.share > _PURE and self.undertone < _UNDERTONE and self.hertz > frame_hz / _LEAPING_FRAMES


def find_tone(history: History, where: np.ndarray, end: int) -> Tone:
    """Over the nodes that are true in `where`, in about 2 s up to the tick `end`."""
    motion = _motion(history, end)[:, where]
    slopes = _slopes(history, where, motion)
    flow, lean = motion[..., [RIGHT, DOWN]].sum(axis=1), motion[..., LIGHT] @ slopes / LIGHT_SHARE
    return _tone(np.hstack([flow, lean, motion[..., AREA] @ slopes]))


def guided(history: History, pattern: Pattern, frame_hz: float) -> Pattern | None:
    """The pattern of whatever leaps to and fro in and around this one, if anything does."""
    rows, columns = np.divmod(np.flatnonzero(pattern.focus > 0.5 * pattern.focus.max()), history.shape[1])
    around = np.zeros(history.shape, bool)
    top, left = max(rows.min() - _MARGIN, 0), max(columns.min() - _MARGIN, 0)
    around[top : rows.max() + _MARGIN + 1, left : columns.max() + _MARGIN + 1] = True
    motion = _motion(history, history.tick)
    areas = motion[..., AREA].sum(axis=0) * around.ravel()
    where = areas > _BUSY * areas.max()
    slopes = _slopes(history, where, motion[:, where])
    lean = motion[:, where, LIGHT] @ slopes
    tone = _tone(lean)
    if not tone.may_leap(frame_hz):
        return None

    axis = np.linalg.eigh(lean.T @ lean)[1][:, -1]
    speed, period = lean @ axis, TICK_HZ / tone.hertz
    moving = np.count_nonzero(motion[:, where, AREA].any(axis=1).cumsum())  # ticks since it began
    swings = np.array([speed > 0, speed <= 0]) @ motion.reshape(_TICKS, -1) * (period / moving)
    slope = np.zeros((history.nodes, CHANNELS), np.float32)
    slope[where, LIGHT] = slopes @ axis
    guide = slope.ravel() * (slope.ravel() @ swings[0]) / np.square(slope).sum()
    return Pattern(period, *(np.array(part, np.float32) for part in (swings, where, [guide, -guide])))


def _motion(history: History, end: int) -> np.ndarray:
    """(tick, node, channel)."""
    totals = history.totals[np.arange(end - _TICKS, end + 1) % TICKS]
    return np.diff(totals, axis=0).astype(np.float32).reshape(_TICKS, -1, CHANNELS)


def _slopes(history: History, where: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """(node, moment): the weights of the first moments, or of the second where two halves move apart."""
    weights = motion[..., AREA].sum(axis=0) + 1e-9
    weights /= weights.sum()
    first = _standard(np.stack(np.divmod(np.flatnonzero(where), history.shape[1]), axis=1), weights)
    second = _standard(first[:, [0, 0, 1]] * first[:, [0, 1, 1]], weights)
    light = motion[..., LIGHT]
    return second if np.square(light @ second).sum() > _SYMMETRIC * np.square(light @ first).sum() else first


def _standard(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    values = values - weights @ values
    return values / np.sqrt(weights @ np.square(values).sum(axis=1) + 1e-9)


def _tone(signals: np.ndarray) -> Tone:
    spectra = np.fft.rfft((signals - signals.mean(axis=0)) * _WINDOW, 4 * _TICKS, axis=0)
    power = np.square(np.abs(spectra)).sum(axis=1) + 1e-9
    hertz = float(_HERTZ[(power * (_HERTZ > _SLOWEST_HZ)).argmax()])
    own, under = power[np.abs(_HERTZ - hertz) < 1], power[np.abs(_HERTZ - hertz / 2) < 0.3]
    return Tone(hertz, float(own.sum() / power.sum()), float(under.max() / own.max()))
