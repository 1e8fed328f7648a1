"""The camera: where it stands, how it projects, and how pictures become frames."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from repcam.sources.frame import Frame
from repcam_tools.scenes.randomness import Wander, add_grain, stream
from repcam_tools.scenes.rhythm import Bout

Point = tuple[float, float, float]
"""Metres: x along the bench, y up from the floor, z from the worker toward a frontal camera."""

Painter = Callable[[float], np.ndarray]
"""Gives the noiseless picture at a time, grey or BGR. Times only rise, and the picture is only read."""

CAMERA_ANGLES = tuple((azimuth, elevation) for azimuth in (0, 45, 90) for elevation in (0, 45, 90))


@dataclass(frozen=True, kw_only=True)
class Camera:
    width: int = 320
    height: int = 240
    fps: float = 25.0
    azimuth_deg: float = 0.0
    """0 faces the worker; 90 sees the side of the tool hand."""
    elevation_deg: float = 15.0
    """0 is level with the worker's chest; 90 looks straight down."""
    handheld: bool = False
    colour: bool = False
    noise: float = 2.0
    """Standard deviation in grey levels."""


DEFAULT_CAMERA = Camera()


class Lens:
    """A pinhole that looks at `target` from `distance_m`, where the frame's shorter side spans `span_m`."""

    def __init__(self, camera: Camera, target: Point, distance_m: float, span_m: float) -> None:
        azimuth, elevation = math.radians(camera.azimuth_deg), math.radians(camera.elevation_deg)
        level = math.cos(elevation)
        back = np.array([-math.sin(azimuth) * level, math.sin(elevation), math.cos(azimuth) * level])
        right = np.array([math.cos(azimuth), 0, math.sin(azimuth)])
        self.width, self.height = camera.width, camera.height
        self.eye = np.array(target) + distance_m * back
        self.pixels_per_m = min(camera.width, camera.height) / span_m
        self.focal_px = self.pixels_per_m * distance_m
        axes = np.array([right, np.cross(right, back), -back])
        self._rows = np.column_stack([axes, -axes @ self.eye]).ravel().tolist()

    def project(self, point: Point) -> Point:
        """Column, row and depth in metres. Plain floats: numpy is slower on so few."""
        x, y, z = point
        a, b, c, d, e, f, g, h, i, j, k, m = self._rows
        depth = i * x + j * y + k * z + m
        scale = self.focal_px / max(depth, 0.01)
        column = self.width / 2 + scale * (a * x + b * y + c * z + d)
        return column, self.height / 2 + scale * (e * x + f * y + g * z + h), depth


@dataclass(frozen=True)
class Scene:
    """Footage with its truth. Iterating renders the frames one by one, the same each time."""

    camera: Camera
    seed: int
    duration_s: float
    bouts: tuple[Bout, ...]
    new_painter: Callable[[], Painter]

    def __len__(self) -> int:
        return math.ceil(self.duration_s * self.camera.fps - 1e-6)

    def __iter__(self) -> Iterator[Frame]:
        paint, rng = self.new_painter(), stream(self.seed, "sensor")
        if self.camera.handheld:
            paint = _in_the_hand(paint, stream(self.seed, "hand"))
        for index in range(len(self)):
            t = index / self.camera.fps
            pixels = add_grain(paint(t), self.camera.noise, rng)
            if self.camera.colour:
                yield Frame(t, cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), True, pixels)
            else:
                yield Frame(t, pixels)


def warp(
    pixels: np.ndarray, right_px: float, down_px: float, roll_deg: float = 0.0, scale: float = 1.0
) -> np.ndarray:
    """The picture turned and scaled about its centre, then moved. Edge pixels fill what is uncovered."""
    height, width = pixels.shape[:2]
    matrix = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), roll_deg, scale)
    matrix[:, 2] += np.array((right_px, down_px))
    return cv2.warpAffine(pixels, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def _in_the_hand(paint: Painter, rng: np.random.Generator) -> Painter:
    # Drift, small corrections and tremor, as (seconds a turn, share of the shorter side).
    shakes = (2.3, 0.02), (0.55, 0.004), (0.07, 0.0008)
    axes = [[(Wander(rng, step_s * rng.uniform(0.8, 1.2)), size) for step_s, size in shakes] for _ in "xyr"]

    def shaken(t: float) -> np.ndarray:
        pixels = paint(t)
        right, down, roll = (sum(size * wander(t) for wander, size in axis) for axis in axes)
        side = min(pixels.shape[:2])
        return warp(pixels, right * side, down * side, roll * 40, 1.08)  # the crop hides the edges

    return shaken
