"""An assembly bench from above: two hands fetch parts from bins, and fit them step by step."""

import math
from bisect import bisect_right
from collections.abc import Mapping
from typing import Literal, NamedTuple

import cv2
import numpy as np

from repcam_tools.scenes.camera import DEFAULT_CAMERA, Camera, Painter, Scene
from repcam_tools.scenes.randomness import ease, mottle, stream
from repcam_tools.scenes.rhythm import Bout
from repcam_tools.scenes.sprites import SKINS, STEEL, Sprite

STEP_NAMES = "base", "board", "screws", "cable", "spring", "lid", "label", "away"

Slip = tuple[Literal["left_out", "twice", "swapped", "rework", "wait", "break"], int]
"""What goes wrong in a unit, and at which step. A step that is `swapped` comes after the next, and
`rework` does it and the one before again."""

_WAITS_S = {"wait": 14.0, "break": 60.0}
# Places are complex numbers, in units of the picture's height, with 0 at the middle of its lower edge.
_FIXTURE, _SHOULDERS, _HOMES = -0.42j, (-0.17 + 0.04j, 0.17 + 0.04j), (-0.13 - 0.24j, 0.13 - 0.24j)
_ARM = 0.5


class DoneStep(NamedTuple):
    name: str
    began_s: float
    ended_s: float


class Unit(NamedTuple):
    steps: list[DoneStep]
    slip: Slip | None

    @property
    def began_s(self) -> float:
        return self.steps[0].began_s

    @property
    def ended_s(self) -> float:
        return self.steps[-1].ended_s


class _Task(NamedTuple):
    name: str
    hand: int
    bin: complex
    fitting: list[complex]
    """The small strokes with which the part is fitted."""
    seconds: float
    """Of a reach."""


class Assembly:
    """`layout` picks the bins and each step's motion, and `seed` how the work varies."""

    def __init__(
        self,
        units: int,
        layout: int = 0,
        seed: int = 0,
        *,
        steps: int = 5,
        slips: Mapping[int, Slip] | None = None,
        variation: float = 0.25,
    ) -> None:
        """Each movement's time is off by up to the share `variation`."""
        self.tasks, self._layout, self._seed = _tasks(stream(layout, "tasks"), steps), layout, seed
        self._rng, self._variation, self._t = stream(seed, "work"), variation, 2.0
        self._paths = [([0.0], [home]) for home in _HOMES]
        self.units = [self._build((slips or {}).get(number)) for number in range(units)]

    def scene(self, camera: Camera = DEFAULT_CAMERA) -> Scene:
        bout = Bout("assembly", self.units[0].began_s, self.units[-1].ended_s, len(self.units))
        return Scene(camera, self._seed, bout.end_s + 2, (bout,), lambda: self._painter(camera))

    def _build(self, slip: Slip | None) -> Unit:
        order, (kind, at) = list(range(len(self.tasks))), slip or ("", 0)
        if kind == "swapped":
            order[at : at + 2] = at + 1, at
        elif kind == "rework":
            order[at + 1 : at + 1] = at - 1, at
        elif kind in ("left_out", "twice"):
            order[at : at + 1] = [at] * (2 if kind == "twice" else 0)
        done, pace = [], self._rng.uniform(0.9, 1.1)
        for number in order:
            began_s, task = self._t, self.tasks[number]
            self._move(task.hand, task.bin, task.seconds * pace, 0.015)
            self._t += _WAITS_S[kind] if kind in _WAITS_S and at == number else self._varied(0.3)
            self._move(task.hand, _FIXTURE, task.seconds * pace, 0.012)
            for stroke in task.fitting:
                self._move(task.hand, _FIXTURE + stroke, 0.25 * pace, 0.004)
            self._move(task.hand, _HOMES[task.hand], 0.45 * pace, 0.02)
            done.append(DoneStep(task.name, began_s, self._t))
            self._t += self._rng.uniform(0, 0.25)
        self._t += self._rng.uniform(0.3, 2.0)
        return Unit(done, slip)

    def _move(self, hand: int, place: complex, seconds: float, scatter: float) -> None:
        times, places = self._paths[hand]
        times += [self._t, self._t + self._varied(seconds)]
        places += [places[-1], place + complex(*self._rng.normal(0, scatter, 2))]
        self._t = times[-1]

    def _varied(self, seconds: float) -> float:
        return seconds * (1 + self._variation * self._rng.uniform(-1, 1))

    def _hand(self, hand: int, t: float) -> complex:
        times, places = self._paths[hand]
        if (at := bisect_right(times, t)) == len(times):
            return places[-1]
        return places[at - 1] + (places[at] - places[at - 1]) * ease(
            (t - times[at - 1]) / (times[at] - times[at - 1])
        )

    def _painter(self, camera: Camera) -> Painter:
        rng, side = stream(self._layout, "looks"), camera.height
        origin = complex(camera.width / 2, side)

        def sprite(tint: tuple[float, float, float], length: float, width: float, rounding: float) -> Sprite:
            return Sprite(rng, tint, (length * side, width * side), colour=camera.colour, rounding=rounding)

        def put(canvas: np.ndarray, thing: Sprite, place: complex, angle: float = 0.0) -> None:
            thing.place(canvas, (origin + side * place).real, (origin + side * place).imag, angle)

        bench = (rng.uniform(105, 150) + 5 * mottle(rng, side, camera.width, 9, 12)).astype(np.uint8)
        bench = cv2.cvtColor(bench, cv2.COLOR_GRAY2BGR) if camera.colour else bench
        put(bench, sprite(STEEL, 0.2, 0.16, 0.1), _FIXTURE)
        for task in self.tasks:
            put(bench, sprite((120, 70, 40), 0.13, 0.11, 0.2), task.bin)
        shirt = (70, 55, 45) if rng.random() < 0.5 else (215, 210, 205)
        limb, hand = sprite(shirt, _ARM + 0.08, 0.085, 1), sprite(SKINS[rng.integers(4)], 0.11, 0.085, 0.9)
        trunk, head = sprite(shirt, 0.46, 0.2, 1), sprite((40, 45, 55), 0.16, 0.16, 1)

        def paint(t: float) -> np.ndarray:
            canvas = bench.copy()
            for number, shoulder in enumerate(_SHOULDERS):
                reach = self._hand(number, t) - shoulder
                bend = math.sqrt(max(_ARM**2 - abs(reach) ** 2 / 4, 0)) * 0.35 * (2 * number - 1)
                elbow = shoulder + reach / 2 + 1j * bend * reach / abs(reach)
                for start, end in (shoulder, elbow), (elbow, shoulder + reach):
                    middle, half = origin + side * (start + end) / 2, side * (end - start) / 2
                    across = 0.042j * side * half / abs(half)
                    half += across / 1j
                    limb.draw(
                        canvas, middle.real, middle.imag, half.real, half.imag, across.real, across.imag
                    )
                put(canvas, hand, shoulder + reach, float(np.angle(shoulder + reach - elbow)))
            put(canvas, trunk, 0.06j)
            put(canvas, head, 0j)
            return canvas

        return paint


def _tasks(rng: np.random.Generator, steps: int) -> list[_Task]:
    """The bins lie on an arc, in any order, and each is served by the nearer hand."""
    angles = np.linspace(-1.15, 1.15, steps) + rng.uniform(-0.3, 0.3, steps) / steps
    tasks = []
    for name, angle in zip((*STEP_NAMES[: steps - 1], STEP_NAMES[-1]), rng.permutation(angles), strict=True):
        place = -0.3j - 1j * rng.uniform(0.48, 0.6) * np.exp(1j * angle)
        stroke = rng.uniform(0.02, 0.05) * np.exp(2j * math.pi * rng.random())
        fitting = [stroke, -stroke] * int(rng.choice([0, 1, 2, 4]))
        tasks.append(_Task(name, int(angle > 0), complex(place), fitting, rng.uniform(0.6, 1.0)))
    return tasks
