"""Seeded randomness in space and time: textures, sensor grain and smooth wandering."""

import math
import zlib
from functools import lru_cache

import cv2
import numpy as np

_GRAIN_OFFSETS = 1 << 19
_GRAIN_SIGMA = 32  # of the pool, which is stored as bytes about 128


def stream(seed: int, purpose: str) -> np.random.Generator:
    """A generator of its own for each purpose, so that one seed does not tie them together."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode())])


def mottle(rng: np.random.Generator, height: int, width: int, rows: int, columns: int) -> np.ndarray:
    """Smooth float32 noise of about unit spread, with `rows` by `columns` blotches."""
    coarse = rng.standard_normal((max(rows, 2), max(columns, 2)), dtype=np.float32)
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)


def ease(share: float) -> float:
    """From 0 to 1 with a gentle start and end, and level outside that range."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)


class Wander:
    """A smooth function of time within -1 and 1 that turns about every `step_s` and has no period."""

    def __init__(self, rng: np.random.Generator, step_s: float) -> None:
        self._key, self._step_s, self._start = int(rng.integers(1 << 62)), step_s, rng.uniform()
        self._index, self._knots = -1, (0.0, 0.0)

    def __call__(self, t: float) -> float:
        index, share = divmod(t / self._step_s + self._start, 1)
        if index != self._index:
            self._index = int(index)
            self._knots = self._knot(self._index), self._knot(self._index + 1)
        return self._knots[0] + (self._knots[1] - self._knots[0]) * ease(share)

    def _knot(self, index: int) -> float:
        # A hash of the index needs no memory, however long the scene.
        bits = self._key + index * 0x9E3779B97F4A7C15
        for _ in range(2):
            bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9 % (1 << 64)
        return bits / (1 << 63) - 1


def add_grain(pixels: np.ndarray, sigma: float, rng: np.random.Generator, gain: float = 1.0) -> np.ndarray:
    """A new picture: `pixels` times `gain`, with Gaussian noise of `sigma` grey levels."""
    start = rng.integers(_GRAIN_OFFSETS)
    grain = _grain_pool(pixels.size)[start : start + pixels.size].reshape(pixels.shape)
    weight = sigma / _GRAIN_SIGMA
    return cv2.addWeighted(pixels, gain, grain, weight, -128 * weight)


@lru_cache(maxsize=4)
def _grain_pool(size: int) -> np.ndarray:
    normal = np.random.default_rng(0).standard_normal(size + _GRAIN_OFFSETS, dtype=np.float32)
    return np.clip(np.rint(128 + _GRAIN_SIGMA * normal), 0, 255).astype(np.uint8)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))
