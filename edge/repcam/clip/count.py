"""How many cycles a clip holds."""

from typing import NamedTuple

import numpy as np

from repcam.clip.bouts import FoundBout
from repcam.clip.spans import moving_spans
from repcam.rhythm.history import AREA, CHANNELS, TICK_HZ, History
from repcam.trace import Trace

_TRIMMED_S = 10.0  # the longest clip that may be taken as trimmed to its cycles
_TRIMMED_SHARE = 0.85  # of it, that must be in motion
_LEAST_LIKENESS, _LEAST_RISE = 0.1, 0.3  # at the period; and from the trough before it
_NEARLY = 0.85  # the shortest period that scores this share of the best wins


class Count(NamedTuple):
    cycles: int = 0
    cadence_hz: float | None = None
    estimated: bool = False
    """From the clip's length and period, rather than counted one by one."""


def count_cycles(trace: Trace, bouts: list[FoundBout]) -> Count:
    if not bouts:
        return _estimate(trace)
    timed = [bout for bout in bouts if bout.cadence_hz]
    seconds = sum(bout.cycles / (bout.cadence_hz or 1) for bout in timed)
    return Count(
        sum(bout.cycles for bout in bouts), sum(bout.cycles for bout in timed) / seconds if seconds else None
    )


def _estimate(trace: Trace) -> Count:
    """For a short clip that is all motion, yet has too few or too ragged cycles to start a bout."""
    if not 1 <= trace.duration_s <= _TRIMMED_S:
        return Count()
    staying, crossing = moving_spans(trace)
    if (
        not staying
        or sum(end - start for start, end in staying + crossing) < _TRIMMED_SHARE * trace.duration_s
    ):
        return Count()
    likeness = _self_likeness(trace)
    troughs, ticks = np.minimum.accumulate(likeness), trace.duration_s * TICK_HZ
    peaks = [
        lag
        for lag in range(3, len(likeness) - 1)
        if likeness[lag - 1] < likeness[lag] >= likeness[lag + 1] and troughs[lag] < _LEAST_LIKENESS
    ]
    scores = [likeness[lag] * (1 - lag / ticks / 2) for lag in peaks]  # long lags rest on little overlap
    if not peaks or max(scores) <= 0:
        return Count()
    lag = next(lag for lag, score in zip(peaks, scores, strict=True) if score >= _NEARLY * max(scores))
    before, here, after = likeness[lag - 1 : lag + 2]
    period = lag + (after - before) / (2 * (2 * here - before - after))
    frame_hz = np.count_nonzero(np.diff(trace.times)) / trace.duration_s
    too_quick = likeness[1:3].min() < -0.2 or TICK_HZ / period > frame_hz / 3
    if here < _LEAST_LIKENESS or here - troughs[lag] < _LEAST_RISE or too_quick:
        return Count()
    return Count(round(ticks / period), float(TICK_HZ / period), estimated=True)


def _self_likeness(trace: Trace) -> np.ndarray:
    """From -1 to 1 at each lag in ticks, up to a little over half the clip."""
    history = History(next(trace.samples()))
    for sample in trace.samples():
        history.add(sample)
    n = history.tick
    totals = history.totals[: n + 1].reshape(n + 1, -1, CHANNELS)[..., :AREA].reshape(n + 1, -1)
    motion = np.gradient(totals[:, totals.any(axis=0)].astype(float), axis=0)
    # Evening out the ticks keeps one violent moment from ruling the result.
    sizes = np.linalg.norm(motion, axis=1, keepdims=True)
    motion /= np.sqrt(sizes + 0.3 * sizes.mean() + 1e-9)
    motion -= motion.mean(axis=0)
    products = motion @ motion.T
    energy = np.append(0, products.diagonal().cumsum())
    return np.array(
        [
            2 * products.trace(lag) / (energy[-1 - lag] + energy[-1] - energy[lag] + 1e-9)
            for lag in range(int(0.62 * n))
        ]
    )
