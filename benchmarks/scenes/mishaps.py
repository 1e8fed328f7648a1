"""What makes a camera lose sight of its machine, laid over any footage."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from benchmarks.scenes.mechanisms import mottled
from repcam.rect import Rect
from repcam.sources.frame import Frame
from repcam_tools.scenes.alterations import repaint
from repcam_tools.scenes.camera import warp
from repcam_tools.scenes.randomness import add_grain, stream

_SLIDES_S = 0.4


def knocked(
    frames: Iterable[Frame],
    at_s: float,
    right: float,
    down: float = 0,
    roll_deg: float = 0,
    until_s: float = math.inf,
) -> Iterator[Frame]:
    """By so many fractions of the picture. At `until_s` it is put back."""

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        height, width = pixels.shape[:2]
        return warp(pixels, right * width, down * height, roll_deg) if at_s <= t < until_s else pixels

    return repaint(frames, change)


def behind_a_pallet(
    frames: Iterable[Frame], area: Rect, at_s: float, until_s: float, seed: int = 0, level: float = 120
) -> Iterator[Frame]:
    """It is lowered over the area, and lifted again. For grey footage."""
    rng, skins = stream(seed, "pallet"), list[np.ndarray]()

    def change(pixels: np.ndarray, t: float) -> np.ndarray:
        if (share := min(t - at_s, until_s - t, _SLIDES_S) / _SLIDES_S) <= 0:
            return pixels
        part = (pixels := pixels.copy())[area.slices(*pixels.shape)]
        if not skins:
            skins.append(mottled(rng, part.shape, level, len(pixels) / 40).clip(0, 255).astype(np.uint8))
        if rows := round(share * len(part)):
            part[:rows] = add_grain(skins[0][-rows:], 1.5, rng)
        return pixels

    return repaint(frames, change)
