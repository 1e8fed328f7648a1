"""How many cycles a clip holds."""

from typing import NamedTuple

import numpy as np

from repcam.clip.bouts import FoundBout
from repcam.clip.spans import moving_spans
from repcam.cycles.history import AREA, CHANNELS, DOWN, RIGHT, TICK_HZ, History
from repcam.motion.trace import Trace

_FOLLOWED = 0.85  # the sureness above which a bout's count stands
_CLOSE = 0.15  # ...as it does if it is this near the estimate
# The longest clip that may be taken as trimmed: with any rhythm, and with a clear one.
_SHORT_S, _TRIMMED_S = 12.0, 16.0
_TRIMMED_SHARE = 0.85  # of it, that must be in motion
_LEAST_LIKENESS, _CLEAR, _LEAST_RISE = 0.05, 0.25, 0.1  # at the period; the last from the trough before it
# Fidgeting halts for this share of the time, and is this like itself by chance.
_HALTING, _IF_HALTING = 0.2, 0.5
_ONE_WAY, _IF_PASSING = 0.75, 0.3  # the same for traffic, which has this share of its flow one way
_LONGEST_LAG = 0.7  # of the clip, as the two cycles of a short one may be far from equal
_NEARLY = 0.9  # the shortest period that scores this share of the best wins


class Count(NamedTuple):
    cycles: int = 0
    cadence_hz: float | None = None
    estimated: bool = False
    """From the clip's length and period, rather than counted one by one."""


def count_cycles(trace: Trace, bouts: list[FoundBout]) -> Count:
    """The bouts' own count; but for a trimmed clip whose cycles were too ragged to follow, an estimate."""
    timed = [bout for bout in bouts if bout.cadence_hz]
    seconds = sum(bout.cycles / (bout.cadence_hz or 1) for bout in timed)
    cadence_hz = sum(bout.cycles for bout in timed) / seconds if seconds else None
    counted = Count(sum(bout.cycles for bout in bouts), cadence_hz)
    if bouts and min(bout.sureness for bout in bouts) > _FOLLOWED:
        return counted
    estimate = _estimate(trace, _CLEAR if bouts else _LEAST_LIKENESS)
    return (
        estimate if estimate and abs(estimate.cycles - counted.cycles) > _CLOSE * estimate.cycles else counted
    )


def _estimate(trace: Trace, least: float) -> Count | None:
    """From the period of a short clip that is all motion, if it is at least that like itself a period on."""
    if not 1 <= trace.duration_s <= _TRIMMED_S:
        return None
    staying, crossing = moving_spans(trace)
    if (
        not staying
        or sum(end - start for start, end in staying + crossing) < _TRIMMED_SHARE * trace.duration_s
    ):
        return None
    motion = _motion(trace)
    flow = motion[..., [RIGHT, DOWN]]
    passes = np.linalg.norm(flow.sum(axis=0), axis=-1).sum() > _ONE_WAY * np.linalg.norm(flow, axis=-1).sum()
    areas = np.add.reduceat(motion[..., AREA].sum(axis=1), range(0, len(motion) - 3, TICK_HZ // 5))
    halts = np.mean(areas < 0.15 * areas.mean()) > _HALTING
    least = max(least, _CLEAR * (trace.duration_s > _SHORT_S), _IF_PASSING * passes, _IF_HALTING * halts)
    # The net flow still repeats when the subject or the camera wanders from node to node.
    likeness = (2 * _self_likeness(motion[..., :AREA]) + _self_likeness(flow.sum(axis=1))) / 3
    period = _period(likeness, len(motion), least)
    frame_hz = np.count_nonzero(np.diff(trace.times)) / trace.duration_s
    if period is None or TICK_HZ / period > frame_hz / 3:
        return None
    cycles = round(trace.duration_s * TICK_HZ / period)
    is_few = trace.duration_s > _SHORT_S and cycles < 5  # as people who pass to and fro would give
    return None if is_few else Count(cycles, TICK_HZ / period, estimated=True)


def _motion(trace: Trace) -> np.ndarray:
    """(tick, node, channel)."""
    history = History(next(trace.samples()))
    for sample in trace.samples():
        history.add(sample)
    return np.gradient(history.totals[: history.tick + 1].reshape(history.tick + 1, -1, CHANNELS), axis=0)


def _self_likeness(motion: np.ndarray) -> np.ndarray:
    """From -1 to 1 at each lag in ticks."""
    motion = motion.reshape(len(motion), -1)
    # Evening out the ticks keeps one violent moment from ruling the result.
    sizes = np.linalg.norm(motion, axis=1, keepdims=True)
    motion = motion / np.sqrt(sizes + 0.3 * sizes.mean() + 1e-9)
    motion -= motion.mean(axis=0)
    products = motion @ motion.T
    energy, lags = (
        np.append(0, products.diagonal().cumsum()),
        np.arange(int(_LONGEST_LAG * (len(motion) - 1))),
    )
    shared = np.array([products.trace(lag) for lag in lags])
    return 2 * shared / (energy[-1 - lags] + energy[-1] - energy[lags] + 1e-9)


def _period(likeness: np.ndarray, ticks: int, least: float) -> float | None:
    troughs = np.minimum.accumulate(likeness)
    scores = {
        lag: likeness[lag] * (1 - lag / ticks / 2)  # long lags rest on little overlap
        for lag in range(3, len(likeness) - 1)
        if likeness[lag - 1] < likeness[lag] >= likeness[lag + 1] and troughs[lag] < 0.1 and likeness[lag] > 0
    }
    too_quick = likeness[1:3].min() < -0.2
    if not scores or too_quick:
        return None
    lag = next(lag for lag, score in scores.items() if score >= _NEARLY * max(scores.values()))
    before, here, after = likeness[lag - 1 : lag + 2]
    if here < least or here - troughs[lag] < _LEAST_RISE:
        return None
    return float(lag + (after - before) / (2 * (2 * here - before - after)))
