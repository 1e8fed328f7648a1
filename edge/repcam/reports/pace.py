"""The cycle time in each period, from the slots' digests.

Each of a slot's quantiles stands for an equal share of its cycles. Sorted together they give the period's
distribution, whose quartiles are read off between neighbours. The drift is the rise of the least-squares
line of cycle time against time, from the first cycle to the last if they are evenly spread.
"""

from typing import NamedTuple

import numpy as np

from repcam.journal.history.blocks import CENTRE, ENDED, LENGTH, QUANTILE, SLOPE, TIMED, WIDTH

_LEAST_FOR_DRIFT = 5
_TIME, _WEIGHT = (1 << 27) - 1, (1 << 16) - 1


class CycleTimes(NamedTuple):
    """Seconds for each period; NaN where it has too few cycles."""

    low: np.ndarray
    median: np.ndarray
    high: np.ndarray
    drift: np.ndarray


def measure_pace(work: np.ndarray, period: np.ndarray, periods: int) -> CycleTimes:
    """`period` is that of each row of `work`."""
    if not work[:, TIMED].any():
        return CycleTimes(*np.full((4, periods), np.nan))
    cycles = np.bincount(period, work[:, TIMED], periods)
    quartiles, drift = _quartiles(work, period, cycles), _drift(work, period, cycles)
    low, median, high = np.where(cycles > 0, quartiles / 1000, np.nan)
    return CycleTimes(low, median, high, np.where(cycles >= _LEAST_FOR_DRIFT, drift / 1000, np.nan))


def _quartiles(work: np.ndarray, period: np.ndarray, cycles: np.ndarray) -> np.ndarray:
    # One number holds the period, the time and the weight, as a plain sort is several times quicker.
    keys = work[:, QUANTILE:].T.clip(0, _TIME)
    keys <<= 16
    keys |= (period << 43) | work[:, TIMED].clip(0, _WEIGHT)
    keys = keys.ravel() if (is_timed := work[:, TIMED] > 0).all() else keys.compress(is_timed, 1).ravel()
    keys.sort()
    upto = keys & _WEIGHT
    upto.cumsum(out=upto)
    bounds = keys.searchsorted(np.arange(len(cycles) + 1) << 43)
    before = np.where(bounds, upto[bounds - 1], 0)
    wanted = before[:-1] + np.array([[1], [2], [3]]) * np.diff(before) / 4
    # Each stands at the middle of its share, so a quartile lies between the nearest and a neighbour.
    nearest = upto.searchsorted(np.ceil(wanted).astype(np.int64))
    is_near = np.zeros(len(keys), bool)
    is_near[(nearest[..., None] + (-1, 0, 1)).clip(0, len(keys) - 1)] = True
    near = np.flatnonzero(is_near)
    return np.interp(wanted, upto[near] - (keys[near] & _WEIGHT) / 2, (keys[near] >> 16) & _TIME)


def _drift(work: np.ndarray, period: np.ndarray, cycles: np.ndarray) -> np.ndarray:
    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(period, work[:, TIMED] * values, len(cycles)) / np.maximum(cycles, 1)

    when = (work[:, ENDED] - work[0, ENDED] - work[:, LENGTH] + work[:, CENTRE]).astype(float)
    when -= mean(when)[period]
    width, level = work[:, WIDTH].astype(float), work[:, QUANTILE:].mean(axis=1)
    covariance, deviation = mean(when * level + width * work[:, SLOPE]), np.sqrt(mean(when**2 + width**2))
    return np.sqrt(12) * covariance / np.maximum(deviation, 1)
