"""Flat machines before a wall: parts that slide along a given way, a wheel and a meter's disc."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from repcam.sources.frame import Frame

SHAPE = 120, 160
Way = Sequence[tuple[float, float]]
"""Seconds into a cycle, and pixels travelled by then."""

STROKE: Way = (0, 0), (0.4, 30), (0.8, 0)
RAM: Way = (0, 0), (0.08, 20), (0.16, 0)
FEED: Way = (0, 0), (19, 40), (20, 40), (22, 0)
HOLD: Way = (0, 0), (1, 40), (4, 40), (5, 0)
TREMBLE: Way = (0, 0), (1, 40), *((1.1 + n / 10, 40 + 2 * (-1) ** n) for n in range(25)), (3.7, 40), (4.7, 0)
PACKING: Way = (0, 0), *((n + 1, 14 * (n % 2 == 0)) for n in range(8)), (10, 80), (12, 0)


class Slider(NamedTuple):
    way: Way
    starts_s: Sequence[float]
    at: tuple[int, int] = 20, 45
    """Its left and top at rest."""
    size: tuple[int, int] = 24, 30
    degrees: float = 0.0


def mottled(rng: np.random.Generator, shape: tuple[int, int], level: float, grain_px: float) -> np.ndarray:
    noise = cv2.GaussianBlur(rng.normal(0, 1, shape).astype(np.float32), (0, 0), grain_px)
    return level + 14 * noise / noise.std()


def film(paint: Callable[[float], np.ndarray], seconds: float, fps: float, seed: int) -> Iterator[Frame]:
    """With a sensor's noise and no blur."""
    rng = np.random.default_rng(seed)
    grain = rng.normal(0, 1.5, (13, *SHAPE)).astype(np.float32)
    for i in range(round(seconds * fps)):
        yield Frame(i / fps, cv2.convertScaleAbs(paint(i / fps) + grain[rng.integers(len(grain))]))


def sliding(sliders: Sequence[Slider], fps: float, seed: int = 0, after_s: float = 2) -> Iterator[Frame]:
    rng = np.random.default_rng(seed)
    wall = mottled(rng, SHAPE, 90, 3)
    skins = [mottled(rng, slider.size[::-1], 190, 1.5) for slider in sliders]
    ways = [np.array([(start + s, x) for start in one.starts_s for s, x in one.way]).T for one in sliders]

    def paint(t: float) -> np.ndarray:
        picture = wall.copy()
        for slider, skin, way in zip(sliders, skins, ways, strict=True):
            out, angle = float(np.interp(t, *way)), math.radians(slider.degrees)
            left = slider.at[0] + round(out * math.cos(angle))
            top = slider.at[1] + round(out * math.sin(angle))
            picture[top : top + len(skin), left : left + skin.shape[1]] = skin
        return picture

    return film(paint, max(way[0, -1] for way in ways) + after_s, fps, seed)


def wheel(turn_s: float, turns: int, spokes: int, seed: int = 0, *, marked: bool = True) -> Iterator[Frame]:
    rng = np.random.default_rng(seed)
    wall, radius, first = mottled(rng, SHAPE, 140, 4), rng.uniform(32, 50), rng.uniform(0, 6)

    def point(angle: float, share: float) -> tuple[int, int]:
        x, y = 80 + share * radius * math.cos(angle), 60 + share * radius * math.sin(angle)
        return round(16 * x), round(16 * y)

    def paint(t: float) -> np.ndarray:
        picture, hub = cv2.convertScaleAbs(wall), point(0, 0)
        angle = first + 2 * math.pi * min(max((t - 2) / turn_s, 0), turns)
        cv2.circle(picture, hub, round(16 * radius), (60,), 4, cv2.LINE_AA, 4)
        for spoke in range(spokes):
            cv2.line(picture, hub, point(angle + 2 * math.pi * spoke / spokes, 1), (60,), 3, cv2.LINE_AA, 4)
        if marked:
            cv2.circle(picture, point(angle, 0.7), round(2.5 * radius), (245,), -1, cv2.LINE_AA, 4)
        return picture

    return film(paint, turn_s * turns + 4, 25, seed)


def meter(turn_s: float, turns: int, seed: int = 0) -> Iterator[Frame]:
    """The disc is seen edge on, so its mark crosses one way and is then hidden."""
    rng = np.random.default_rng(seed)
    face, across = mottled(rng, SHAPE, 170, 5), np.arcsin(np.linspace(-0.9, 0.9, 90))

    def paint(t: float) -> np.ndarray:
        picture, angle = face.copy(), 2 * math.pi * min(max((t - 2) / turn_s, 0), turns)
        apart = np.abs((across - angle) % (2 * math.pi) - math.pi)
        picture[54:64, 35:125] = 200 - 160 * np.clip((0.2 - apart) / 0.03, 0, 1)
        return picture

    return film(paint, turn_s * turns + 4, 15, seed)


def leaping(hertz: float, cycles: int, fps: float, *, mirrored: bool = False) -> Iterator[Frame]:
    """A plain block that swings clear of itself from frame to frame, or two that meet and part."""
    wall = mottled(np.random.default_rng(0), SHAPE, 64, 2)

    def paint(t: float) -> np.ndarray:
        picture, out = (
            wall.copy(),
            round(24 - 24 * math.cos(2 * math.pi * min(max((t - 1) * hertz, 0), cycles))),
        )
        for left in (82 + out, 66 - out) if mirrored else (50 + out,):
            picture[50:70, left : left + 12] = 200
        return picture

    return film(paint, cycles / hertz + 4, fps, 0)
