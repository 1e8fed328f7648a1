"""The timing of a bout, and the truth that a scene tells about it."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np


class Bout(NamedTuple):
    """Whole cycles of one activity, from rest to rest."""

    activity: str
    start_s: float
    end_s: float
    cycles: int

    @property
    def cadence_hz(self) -> float:
        return self.cycles / (self.end_s - self.start_s)


class Tempo:
    """`cycles` cycles at a mean of exactly `cadence_hz`.

    The tempo rises by `drift` of its middle value over the bout, or falls if that is negative.
    Each cycle's length and reach vary at random by the share `jitter`.
    """

    def __init__(
        self, rng: np.random.Generator, cycles: int, cadence_hz: float, drift: float, jitter: float
    ) -> None:
        if cycles < 1 or cadence_hz <= 0 or abs(drift) >= 2:
            raise ValueError(f"cannot do {cycles} cycles at {cadence_hz} Hz with a drift of {drift}")
        tempo = 1 + drift * ((np.arange(cycles) + 0.5) / cycles - 0.5)
        ends = np.cumsum(np.exp(jitter * rng.standard_normal(cycles)) / tempo)
        self.duration_s = cycles / cadence_hz
        self._edges_s = [0.0, *(ends * self.duration_s / ends[-1]).tolist()]
        self._reaches = np.exp(1.5 * jitter * rng.standard_normal(cycles)).tolist()

    def at(self, t: float) -> tuple[float, float]:
        """The phase (0 to 1) and the relative reach of the cycle `t` seconds in. Both are 0 outside it."""
        cycle = bisect_right(self._edges_s, t) - 1
        if not 0 <= cycle < len(self._reaches):
            return 0.0, 0.0
        start_s, end_s = self._edges_s[cycle : cycle + 2]
        return (t - start_s) / (end_s - start_s), self._reaches[cycle]


def out_and_back(phase: float, out_share: float = 0.5) -> float:
    """From rest at 0 to 1 and back, the way out taking `out_share` of the cycle."""
    turn = phase / out_share if phase < out_share else (1 - phase) / (1 - out_share)
    return (1 - math.cos(math.pi * turn)) / 2
