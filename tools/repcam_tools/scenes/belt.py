"""A conveyor belt seen from above, with the times at which its items cross the middle of the picture."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from repcam_tools.scenes.camera import DEFAULT_CAMERA, Camera, Painter, Scene
from repcam_tools.scenes.randomness import mottle, stream
from repcam_tools.scenes.shapes import Cutout, Shape
from repcam_tools.scenes.sprites import Sprite

# Lengths are shares of the picture's shorter side.
_BELT_WIDTH = 0.36
_ITEM = 0.18, 0.2
_LEAD = 0.4  # from the line to the first item, and from the last at the end
_CREASE = 0.004  # what shows between items that touch: a pixel in 240
_LOOP = 6.0  # of the belt's texture
_BELT_GREY = 70


class _Item(NamedTuple):
    front: float
    """How far the belt has run when it reaches the line."""
    length: float
    width: float
    offset: float
    grey: float


@dataclass(frozen=True, kw_only=True)
class Belt:
    items: int = 8
    seed: int = 0
    camera: Camera = DEFAULT_CAMERA
    speed: float = 0.5
    """Shorter sides of the picture a second."""
    direction_deg: float = 0.0
    """0 runs right and 90 down."""
    gap: float = 0.2
    """Between items, as a share of the shorter side. At 0 they touch."""
    uneven: bool = False
    """Gaps of a quarter to three times `gap`."""
    unlike: bool = False
    """Items differ in size, place and tone, and some are darker than the belt."""
    size: float = 1.0
    """Scales the items' length."""
    rounding: float = 0.2
    """Of the items' corners. At 1 they are nearly discs."""
    texture: float = 0.0
    """Standard deviation of the belt's own pattern, in grey levels."""
    lead: float = _LEAD
    """From the line to the first item at the start. Below 0, the item starts on the line."""
    stop_s: float = 0.0
    """The belt stands for so long with its middle item on the line."""
    backs_off: bool = False
    """The belt runs until its first item is well onto the line, and then back to where it began."""
    rest_s: float = 1.0
    lanes: int = 1
    """Each has so many `items`, at gaps of its own. They are smaller to suit."""
    shape: Shape | None = None
    """Of `shapes`, in place of a box."""
    slats: float = 0.0
    """The pitch of dark joints across the belt."""

    def line(self, length: float = 0.44, shift: float = 0.0) -> tuple[float, float, float, float]:
        """Square to the belt, `shift` downstream of the middle, and drawn so that items go to side +1."""
        (cos, sin), camera = self._heading(), self.camera
        side = min(camera.width, camera.height)
        x1, x2 = (0.5 + (shift * cos + end * length * sin) * side / camera.width for end in (0.5, -0.5))
        y1, y2 = (0.5 + (shift * sin - end * length * cos) * side / camera.height for end in (0.5, -0.5))
        return x1, y1, x2, y2

    def crossings_s(self) -> list[tuple[float, float]]:
        """When each item reaches and leaves the unshifted line."""
        if self.backs_off:
            return []
        times_s, runs = self._schedule()
        return [
            (
                float(np.interp(item.front, runs, times_s)),
                float(np.interp(item.front + item.length, runs, times_s)),
            )
            for item in self._items()
        ]

    def scene(self) -> Scene:
        return Scene(self.camera, self.seed, self._schedule()[0][-1] + self.rest_s, (), self._new_painter)

    def _heading(self) -> tuple[float, float]:
        return math.cos(math.radians(self.direction_deg)), math.sin(math.radians(self.direction_deg))

    def _items(self) -> list[_Item]:
        rng, items = stream(self.seed, "items"), []
        scale = min(_BELT_WIDTH / self.lanes / 1.45 / _ITEM[1], 1)
        for lane in range(self.lanes):
            front, middle = self.lead, _BELT_WIDTH * ((lane + 0.5) / self.lanes - 0.5)
            for _ in range(self.items):
                item = _Item(front, scale * self.size * _ITEM[0], scale * _ITEM[1], middle, 180.0)
                if self.unlike:
                    length, width = rng.uniform(0.65, 1.4, 2) * (item.length, item.width)
                    grey = rng.uniform(15, 35) if rng.uniform() < 0.2 else rng.uniform(110, 230)
                    item = _Item(front, length, width, middle + scale * rng.uniform(-0.03, 0.03), grey)
                items.append(item)
                front += item.length + self.gap * (rng.uniform(0.5, 1.73) ** 2 if self.uneven else 1)
        return sorted(items)

    def _schedule(self) -> tuple[list[float], list[float]]:
        """Times, and how far the belt has run by each."""
        items = self._items()
        if not items:
            legs = [(_LOOP, 0.0)]
        elif self.backs_off:
            legs = [(items[0].front + 0.7 * items[0].length, self.stop_s), (0.0, 0.0)]
        else:
            middle, last = items[len(items) // 2], items[-1]
            legs = [(middle.front + middle.length / 2, self.stop_s), (last.front + last.length + _LEAD, 0.0)]
        times_s, runs = [self.rest_s], [0.0]
        for run, wait_s in legs:
            arrival_s = times_s[-1] + abs(run - runs[-1]) / self.speed
            times_s += arrival_s, arrival_s + wait_s
            runs += run, run
        return times_s, runs

    def _new_painter(self) -> Painter:
        camera, (cos, sin), (times_s, runs) = self.camera, self._heading(), self._schedule()
        rng, side, items = stream(self.seed, "belt"), min(camera.width, camera.height), self._items()
        paint_belt = self._belt_painter(rng)
        sprites = [
            Cutout(self.shape(rng), (i.length * side, i.width * side))
            if self.shape
            else Sprite(
                rng,
                (i.grey,) * 3,
                ((i.length - _CREASE) * side, i.width * side),
                colour=False,
                rounding=self.rounding,
            )
            for i in items
        ]

        def paint(t: float) -> np.ndarray:
            run = float(np.interp(t, times_s, runs))
            canvas = paint_belt(run)
            for item, sprite in zip(items, sprites, strict=True):
                past = run - item.front - item.length / 2
                x = (camera.width - 1) / 2 + side * (past * cos - item.offset * sin)
                y = (camera.height - 1) / 2 + side * (past * sin + item.offset * cos)
                sprite.place(canvas, x, y, math.radians(self.direction_deg))
            return cv2.cvtColor(canvas, cv2.COLOR_GRAY2BGR) if camera.colour else canvas

        return paint

    def _belt_painter(self, rng: np.random.Generator) -> Callable[[float], np.ndarray]:
        """Gives the floor, the rails and the empty belt when it has run so far."""
        (cos, sin), width, height = self._heading(), self.camera.width, self.camera.height
        side = min(width, height)
        y, x = np.indices((height, width), np.float32)
        x, y = x - width / 2, y - height / 2
        along, across = x * cos + y * sin, y * cos - x * sin
        floor = 140 + 14 * mottle(rng, height, width, 9, 12) + 6 * mottle(rng, height, width, 40, 54)
        floor[abs(across) < side * (_BELT_WIDTH / 2 + 0.02)] = 200
        on_belt = abs(across) < side * _BELT_WIDTH / 2
        loop = _BELT_GREY + self.texture * mottle(rng, side, round(_LOOP * side), 40, round(40 * _LOOP))
        if self.slats:
            loop -= 45 * (np.arange(loop.shape[1]) / side % self.slats < 0.012)
        floor, loop = (np.clip(grey, 0, 255).astype(np.uint8) for grey in (floor, loop))
        rows, mask = across + side / 2, on_belt.astype(np.uint8)

        def paint(run: float) -> np.ndarray:
            columns = along - run % _LOOP * side
            surface = cv2.remap(loop, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
            return cv2.copyTo(surface, mask, floor.copy())

        return paint
