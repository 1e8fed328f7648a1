"""What sways or glitches in an empty scene, and must start nothing."""

import math
from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from benchmarks.scenes.mechanisms import SHAPE, film, mottled
from repcam.sources.frame import Frame

_FPS = 25


def tree(seconds: float, seed: int = 0) -> Iterator[Frame]:
    """A crown that bends with the gusts, and whose leaves flutter."""
    rng = np.random.default_rng(seed)
    wall, (y, x) = mottled(rng, SHAPE, 150, 4), np.mgrid[: SHAPE[0], : SHAPE[1]].astype(np.float32)
    crown = np.hypot((x - rng.uniform(40, 120)) / rng.uniform(20, 45), (y - 45) / rng.uniform(25, 45)) < 1
    leaves = (crown & (mottled(rng, SHAPE, 0, 1.2) > -3)).astype(np.float32)
    hertz, reach = rng.uniform(0.4, 1.4), rng.uniform(1.5, 4)
    trunk = reach * _sway(rng, seconds, hertz)
    boughs = [(mottled(rng, SHAPE, 0, 9) / 28, _sway(rng, seconds, hertz * n)) for n in (1.7, 2.6)]

    def paint(t: float) -> np.ndarray:
        i = round(t * _FPS)
        right, down = (bough * np.float32(sway[i]) for bough, sway in boughs)
        bent = cv2.remap(
            leaves, x + np.float32(trunk[i]) * (1.3 - y / 90) + right, y + down, cv2.INTER_LINEAR
        )
        return wall + bent * (55 - wall)

    return film(paint, seconds, _FPS, seed)


def bush(seconds: float, seed: int = 0) -> Iterator[Frame]:
    wall = mottled(np.random.default_rng(seed), SHAPE, 150, 4)
    return beside_a_bush(film(lambda _: wall, seconds, _FPS, seed), seed, seconds)


def beside_a_bush(frames: Iterable[Frame], seed: int, seconds: float = 120) -> Iterator[Frame]:
    """A dense crown at the right edge, which swings as a whole, slowly and far, and so does its shadow."""
    rng = np.random.default_rng([seed, 1])
    y, x = np.mgrid[: SHAPE[0], : SHAPE[1]].astype(np.float32)
    crown = np.hypot((x - rng.uniform(135, 150)) / rng.uniform(14, 24), (y - 36) / rng.uniform(22, 34)) < 1
    leaves = (crown & (mottled(rng, SHAPE, 0, 1.5) > -9)).astype(np.float32)
    shadow = cv2.GaussianBlur(np.roll(leaves, (55, -8), (0, 1)), (0, 0), 1.2) * rng.uniform(0, 0.4)
    layers = np.dstack([(1 - shadow) * (1 - leaves), leaves * mottled(rng, SHAPE, 55, 1)]).astype(np.float32)
    hertz, reach = rng.uniform(0.3, 1), rng.uniform(2, 5)
    right, down = reach * _sway(rng, seconds, hertz), rng.uniform(0, 1) * _sway(rng, seconds, 1.7 * hertz)
    for frame in frames:
        i = round(frame.t * _FPS) % len(right)
        moved = cv2.remap(
            layers,
            x + np.float32(right[i]),
            y + np.float32(down[i]),
            cv2.INTER_LINEAR,
            None,
            cv2.BORDER_REPLICATE,
        )
        moved = cv2.resize(moved, frame.luma.shape[::-1])
        yield frame._replace(luma=cv2.convertScaleAbs(frame.luma * moved[..., 0] + moved[..., 1]))


def web(seconds: float, seed: int = 0) -> Iterator[Frame]:
    """Threads close to the lens, bright and blurred in a night light."""
    rng = np.random.default_rng(seed)
    wall, ends = mottled(rng, SHAPE, 60, 4), rng.uniform(0, 160, (3, 2))
    sways = [rng.uniform(2, 7) * _sway(rng, seconds, rng.uniform(0.6, 2.5)) for _ in range(2)]
    along = np.linspace(0, 1, 12)

    def paint(t: float) -> np.ndarray:
        threads, i = np.zeros(SHAPE, np.uint8), round(t * _FPS)
        for n, (top, bottom) in enumerate(ends):
            x = top + (bottom - top) * along + np.sin(math.pi * along) * (sways[0][i] + n / 4 * sways[1][i])
            points = np.stack([x, 120 * along], axis=1)
            cv2.polylines(threads, [(16 * points).astype(np.int32)], False, (150,), 2, cv2.LINE_AA, 4)
        return wall + cv2.GaussianBlur(threads, (0, 0), 1.2)

    return film(paint, seconds, _FPS, seed)


def torn(seconds: float, seed: int = 0) -> Iterator[Frame]:
    """A few frames in a hundred are wrapped sideways from some row down, as by a bad cable."""
    rng = np.random.default_rng(seed)
    room, share = mottled(rng, SHAPE, 120, 4), rng.uniform(0.02, 0.08)
    room[30:100, 110:125] += 70
    room[20:45, 15:45] -= 50

    def paint(_: float) -> np.ndarray:
        if rng.uniform() > share:
            return room
        row = rng.integers(90) * (seed % 2)
        return np.vstack([room[:row], np.roll(room[row:], rng.integers(8, 60), axis=1)])

    return film(paint, seconds, _FPS, seed)


def _sway(rng: np.random.Generator, seconds: float, hertz: float) -> np.ndarray:
    """A damped spring driven by gusts, at each frame. Its spread is 1."""
    frames = round(seconds * _FPS) + 1
    ratio = np.fft.rfftfreq(frames, 1 / _FPS) / hertz
    spring = 1 / (1 - ratio**2 + 2j * rng.uniform(0.08, 0.25) * ratio)
    sway = np.fft.irfft(np.fft.rfft(rng.normal(0, 1, frames)) * spring, frames)
    return sway / sway.std()
