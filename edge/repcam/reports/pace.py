"""The cycle time in each period, from the slots' digests.

Each of a slot's quantiles stands for an equal share of its cycles. Sorted together they give the period's
distribution, whose quartiles are read off between neighbours. The drift is the rise of the least-squares
line of cycle time against time, from the first cycle to the last if they are evenly spread.
"""

from typing import NamedTuple

import numpy as np

from repcam.journal.history.blocks import CENTRE, ENDED, LENGTH, QUANTILE, SLOPE, TIMED, WIDTH

_LEAST_FOR_DRIFT = 5


class Pace(NamedTuple):
    """Seconds for each period; NaN where it has too few cycles."""

    low: np.ndarray
    median: np.ndarray
    high: np.ndarray
    drift: np.ndarray


def measure_pace(work: np.ndarray, period: np.ndarray, periods: int) -> Pace:
    """`period` is that of each row of `work`."""
    has_times = work[:, TIMED] > 0
    if not has_times.any():
        return Pace(*np.full((4, periods), np.nan))
    work, period = work[has_times], period[has_times]
    cycles = np.bincount(period, work[:, TIMED], periods)
    quartiles, drift = _quartiles(work, period, cycles), _drift(work, period, cycles)
    low, median, high = np.where(cycles > 0, quartiles / 1000, np.nan)
    return Pace(low, median, high, np.where(cycles >= _LEAST_FOR_DRIFT, drift / 1000, np.nan))


def _quartiles(work: np.ndarray, period: np.ndarray, cycles: np.ndarray) -> np.ndarray:
    # One number holds the period, the time and the weight, as a plain sort is several times quicker.
    times, weights = work[:, QUANTILE:].clip(0, (1 << 27) - 1), work[:, TIMED, None].clip(0, (1 << 16) - 1)
    keys = np.sort(((period[:, None] << 43) | (times << 16) | weights).ravel())
    times, weights = (keys >> 16) & ((1 << 27) - 1), keys & ((1 << 16) - 1)
    upto = np.append(0, weights.cumsum())
    bounds = keys.searchsorted(np.arange(len(cycles) + 1) << 43)
    middles = upto[1:] - weights / 2
    wanted = upto[bounds[:-1]] + np.array([[0.25], [0.5], [0.75]]) * np.diff(upto[bounds])
    return np.interp(wanted, middles, times)


def _drift(work: np.ndarray, period: np.ndarray, cycles: np.ndarray) -> np.ndarray:
    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(period, work[:, TIMED] * values, len(cycles)) / np.maximum(cycles, 1)

    when = (work[:, ENDED] - work[0, ENDED] - work[:, LENGTH] + work[:, CENTRE]).astype(float)
    when -= mean(when)[period]
    width, level = work[:, WIDTH].astype(float), work[:, QUANTILE:].mean(axis=1)
    covariance, deviation = mean(when * level + width * work[:, SLOPE]), np.sqrt(mean(when**2 + width**2))
    return np.sqrt(12) * covariance / np.maximum(deviation, 1)
