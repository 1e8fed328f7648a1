"""Renders the other motion that ships with repcam: `python -m repcam_tools.training.linkages`.

Each linkage is a few bars, jointed at random, that slides, swings or turns once a cycle. None stands for
any activity. Together they show what repeating motion is like in general.
"""

import cmath
import math
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from repcam.motion.trace import Trace
from repcam.motion.tracer import trace_frames
from repcam.training.others import FRAMES, TABLE
from repcam_tools.scenes.camera import Camera, Painter, Scene
from repcam_tools.scenes.randomness import mottle, stream
from repcam_tools.scenes.rhythm import out_and_back
from repcam_tools.scenes.sprites import Sprite

_LINKAGES = 160
_CAMERA = Camera(width=128, height=128, fps=FRAMES)
_LEAST_CELLS = 10 * FRAMES


class _Bar(NamedTuple):
    sprite: Sprite
    length_px: float
    angle: float
    """From the bar before it, at rest."""
    swing: float
    lag: float
    """Behind the slide, in cycles."""


def linkage(seed: int) -> Scene:
    """Two cycles of a second each."""

    def new_painter() -> Painter:
        rng, side = stream(seed, "linkage"), _CAMERA.width
        wall = (rng.uniform(70, 180) + rng.uniform(0, 25) * mottle(rng, side, side, 14, 14)).clip(0, 255)
        bars = [_bar(rng, is_first=not i) for i in range(rng.integers(1, 5))]
        slide = cmath.rect(rng.uniform(6, 30) * (rng.random() < 0.6), _bearing(rng))
        turns, has_twin = rng.random() < 0.08, rng.random() < 0.3
        out_share, moving_share = rng.uniform(0.35, 0.65), min(rng.uniform(0.6, 1.3), 1)

        def paint(t: float) -> np.ndarray:
            def out(lag: float) -> float:
                return out_and_back(min((t - lag) % 1 / moving_share, 1), out_share) - 0.5

            canvas, joint, angle, places = wall.astype(np.uint8), slide * out(0), math.tau * t * turns, []
            for bar in bars:
                angle += bar.angle + bar.swing * out(bar.lag)
                along = cmath.rect(bar.length_px, angle)
                places.append((bar.sprite, joint + along / 2, angle))
                joint += along
            origin = -cmath.rect(bars[0].length_px, bars[0].angle) * (not turns)
            for sprite, middle, angle in places:
                x, y = (origin + middle).real, (origin + middle).imag + side / 2
                sprite.place(canvas, side / 2 + x + 10 * has_twin, y, angle)
                if has_twin:
                    sprite.place(canvas, side / 2 - x - 10, y, math.pi - angle)
            return canvas

        return paint

    return Scene(_CAMERA, seed, 2 + 1 / FRAMES, (), new_painter)


def _bar(rng: np.random.Generator, is_first: bool) -> _Bar:
    length_px, grey = rng.uniform(14, 36), rng.uniform(20, 240)
    size_px = 1.2 * length_px, length_px * rng.uniform(0.2, 0.7)
    return _Bar(
        Sprite(rng, (grey, grey, grey), size_px, colour=False, texture=rng.uniform(0.05, 0.3)),
        length_px,
        _bearing(rng) if is_first else rng.normal(0, 0.9),
        rng.normal(0, 0.9) * (rng.random() < 0.6),
        rng.uniform(-0.25, 0.25) * (rng.random() < 0.3),
    )


def _bearing(rng: np.random.Generator) -> float:
    """Things stand, hang and fall, so upright is the likeliest, and then level."""
    return rng.choice(4, p=(0.15, 0.35, 0.15, 0.35)) * math.pi / 2 + rng.normal(0, 0.3)


def seen_cycles() -> Iterator[Trace]:
    """The second cycle of each linkage in which enough moves."""
    for seed in count():
        cycle = trace_frames(linkage(seed)).between(1 + 0.5 / FRAMES, 3)
        if len(cycle.cells) >= _LEAST_CELLS and len(cycle.moments) == FRAMES:
            yield cycle


def main() -> None:
    seen = list(islice(seen_cycles(), _LINKAGES))
    np.savez_compressed(
        TABLE,
        sizes=np.array([np.diff(cycle.offsets) for cycle in seen], np.uint16),
        columns=np.concatenate([cycle.cells for cycle in seen]).T.copy(),
    )


if __name__ == "__main__":
    main()
