"""Textured things that move, drawn smoothly to a fraction of a pixel."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from repcam_tools.scenes.camera import Lens, Point
from repcam_tools.scenes.randomness import mottle

Colour = tuple[float, float, float]
"""Blue, green, red."""

SKINS: tuple[Colour, ...] = ((150, 180, 228), (120, 158, 208), (88, 122, 172), (62, 86, 128))
STEEL: Colour = (196, 190, 184)
NEAR_M = 0.2


class Sprite:
    """A shaded, mottled bar whose length runs along its columns. Make it about as large as it is drawn."""

    def __init__(
        self,
        rng: np.random.Generator,
        tint: Colour,
        size_px: tuple[float, float],
        *,
        colour: bool,
        rounding: float = 1.0,
        texture: float = 0.08,
        checks: tuple[float, float] = (0, 0),
    ) -> None:
        self._half = half_length, half_width = max(size_px[0] / 2, 1.5), max(size_px[1] / 2, 1.5)
        width, height = 2 * math.ceil(half_length) + 3, 2 * math.ceil(half_width) + 3
        self._middle = width // 2, height // 2
        along = (np.arange(width) - width // 2)[None, :]
        across = (np.arange(height) - height // 2)[:, None]
        radius = max(rounding * min(self._half), 1.0)
        corner = np.maximum(abs(along) - half_length + radius, 0), abs(across) - half_width + radius
        alpha = np.clip(radius + 0.5 - np.hypot(corner[0], np.maximum(corner[1], 0)), 0, 1)
        shade = 1.04 - 0.3 * rounding * (across / half_width) ** 2 + 0.06 * across / half_width
        shade = shade + texture * mottle(rng, height, width, min(height // 3, 9), min(width // 3, 14))
        for count, place in zip(checks, (along / half_length, across / half_width), strict=True):
            shade = shade * (1 + 0.11 * np.tanh(2 * np.sin(math.pi * count * place)))
        paint = (np.clip(shade[..., None] * tint, 0, 255) * alpha[..., None]).astype(np.uint8)
        clear = np.rint(255 * (1 - alpha)).astype(np.uint8)
        self._paint = paint if colour else cv2.cvtColor(paint, cv2.COLOR_BGR2GRAY)
        self._clear = cv2.merge([clear] * 3) if colour else clear

    def draw(
        self, canvas: np.ndarray, x: float, y: float, ax: float, ay: float, bx: float, by: float
    ) -> None:
        """Centred on (x, y), with (ax, ay) its half length and (bx, by) its half width, in pixels."""
        reach_x, reach_y = abs(ax) + abs(bx) + 2, abs(ay) + abs(by) + 2
        left, top = max(int(x - reach_x), 0), max(int(y - reach_y), 0)
        right, bottom = min(int(x + reach_x) + 1, canvas.shape[1]), min(int(y + reach_y) + 1, canvas.shape[0])
        if left >= right or top >= bottom:
            return
        (half_length, half_width), (u, v) = self._half, self._middle
        ax, ay, bx, by = ax / half_length, ay / half_length, bx / half_width, by / half_width
        matrix = np.array(((ax, bx, x - left - ax * u - bx * v), (ay, by, y - top - ay * u - by * v)))
        size, region = (right - left, bottom - top), canvas[top:bottom, left:right]
        clear = cv2.warpAffine(self._clear, matrix, size, borderValue=(255, 255, 255))
        behind = cv2.multiply(region, clear, scale=1 / 255)
        cv2.add(behind, cv2.warpAffine(self._paint, matrix, size), region)

    def place(self, canvas: np.ndarray, x: float, y: float, angle: float = 0.0) -> None:
        """At its own size, its length turned clockwise from the horizontal by `angle` radians."""
        (length, width), cos, sin = self._half, math.cos(angle), math.sin(angle)
        self.draw(canvas, x, y, length * cos, length * sin, -width * sin, width * cos)


class Limb(NamedTuple):
    """A sprite in space: a rod from `start` to `end`, broadened each way by `side` if it is a slab."""

    sprite: Sprite
    start: Point
    end: Point
    radius_m: float
    side: Point | None = None


def draw_limbs(canvas: np.ndarray, lens: Lens, limbs: Iterable[Limb]) -> None:
    """The farthest first."""
    projected = [(lens.project(limb.start), lens.project(limb.end), limb) for limb in limbs]
    projected.sort(key=lambda entry: -entry[0][2] - entry[1][2])
    for (x0, y0, depth0), (x1, y1, depth1), limb in projected:
        if min(depth0, depth1) < NEAR_M:
            continue
        radius = 2 * limb.radius_m * lens.focal_px / (depth0 + depth1)
        half = math.hypot(x1 - x0, y1 - y0) / 2
        ux, uy = ((x1 - x0) / (2 * half), (y1 - y0) / (2 * half)) if half else (1.0, 0.0)
        length, width = half + radius, radius
        if limb.side:
            x, y, _ = lens.project(moved(limb.start, limb.side))
            length = math.hypot(length, (x - x0) * ux + (y - y0) * uy)
            width = math.hypot(width, (y - y0) * ux - (x - x0) * uy)
        limb.sprite.draw(
            canvas, (x0 + x1) / 2, (y0 + y1) / 2, length * ux, length * uy, -width * uy, width * ux
        )


def moved(point: Point, step: Point, times: float = 1.0) -> Point:
    return point[0] + times * step[0], point[1] + times * step[1], point[2] + times * step[2]


def between(start: Point, end: Point, share: float) -> Point:
    return moved(start, moved(end, start, -1), share)
