"""Machines seen square on, before the workshop's wall: a sliding part and a press."""

import math
from bisect import bisect_right

import numpy as np

from repcam_tools.scenes.camera import DEFAULT_CAMERA, Camera, Lens, Painter, Scene
from repcam_tools.scenes.randomness import ease, stream
from repcam_tools.scenes.rhythm import Bout, Tempo, out_and_back
from repcam_tools.scenes.room import Room
from repcam_tools.scenes.sprites import SKINS, STEEL, Sprite

STROKE_S = 0.3
_DWELL_S = 1.0, 8.0
_REACHING_SHARE = 0.85
_CASTING = 92, 108, 72


def machine(
    cadence_hz: float,
    cycles: int,
    seed: int = 0,
    camera: Camera = DEFAULT_CAMERA,
    *,
    direction_deg: float = 0.0,
    amplitude: float = 0.25,
    drift: float = 0.0,
    rest_s: float = 2.0,
) -> Scene:
    """A block that slides to and fro on a rail, with `rest_s` before and after.

    `amplitude` is its travel from end to end as a share of the frame's shorter side.
    It sets off toward `direction_deg`: 0 is right and 90 is down. `drift` is as in `Work`.
    """
    rhythm = Tempo(stream(seed, "rhythm"), cycles, cadence_hz, drift, jitter=0)
    angle, side = math.radians(direction_deg), min(camera.width, camera.height)

    def new_painter() -> Painter:
        rng, backdrop = stream(seed, "machine"), _backdrop(seed, camera)
        x, y = camera.width * rng.uniform(0.45, 0.55), camera.height * rng.uniform(0.45, 0.55)
        size_px = side * rng.uniform(0.18, 0.26), side * rng.uniform(0.13, 0.2)
        for tint, width in ((_CASTING, 0.26), ((60, 58, 56), 0.04)):
            rail_px = side * (amplitude + 0.35), side * width
            Sprite(rng, tint, rail_px, colour=camera.colour, rounding=0.2).place(backdrop, x, y, angle)
        block = Sprite(rng, STEEL, size_px, colour=camera.colour, rounding=0.25, texture=0.16)

        def paint(t: float) -> np.ndarray:
            canvas = backdrop.copy()
            out_px = (out_and_back(rhythm.at(t - rest_s)[0]) - 0.5) * amplitude * side
            block.place(canvas, x + out_px * math.cos(angle), y + out_px * math.sin(angle), angle)
            return canvas

        return paint

    bout = Bout("machine", rest_s, rest_s + rhythm.duration_s, cycles)
    return Scene(camera, seed, bout.end_s + rest_s, (bout,), new_painter)


def press_strokes_s(strokes: int, seed: int = 0, *, rest_s: float = 2.0) -> list[float]:
    """When each stroke of the same `press` begins."""
    if strokes < 1:
        raise ValueError(f"a press needs at least one stroke, not {strokes}")
    gaps_s = STROKE_S + stream(seed, "dwell").uniform(*_DWELL_S, strokes - 1)
    return np.cumsum([rest_s, *gaps_s]).tolist()


def press(
    strokes: int,
    seed: int = 0,
    camera: Camera = DEFAULT_CAMERA,
    *,
    rest_s: float = 2.0,
    machine_seed: int = 0,
) -> Scene:
    """Strokes of 0.3 s, 1 to 8 s apart, with a hand reaching in between most of them. They are one bout.

    `seed` picks the timing and the reaches; `machine_seed` picks the press, its room and its operator.
    """
    starts_s = press_strokes_s(strokes, seed, rest_s=rest_s)
    reaches = [_Reach(stream(seed, f"reach {n}"), starts_s[n + 1] - starts_s[n]) for n in range(strokes - 1)]
    side = min(camera.width, camera.height)

    def new_painter() -> Painter:
        rng, backdrop = stream(machine_seed, "press"), _backdrop(machine_seed, camera)

        def part(tint: tuple[float, float, float], length: float, width: float, rounding: float) -> Sprite:
            size_px = length * side, width * side
            return Sprite(rng, tint, size_px, colour=camera.colour, rounding=rounding, texture=0.1)

        x, y = camera.width * rng.uniform(0.45, 0.55), camera.height * rng.uniform(0.48, 0.52)
        part((52, 60, 44), 0.56, 0.9, 0.05).place(backdrop, x, y)
        for offset in (-0.27, 0.27):
            part(_CASTING, 0.9, 0.09, 0.5).place(backdrop, x + offset * side, y, math.pi / 2)
        part(_CASTING, 0.74, 0.22, 0.15).place(backdrop, x, y + 0.39 * side)
        part(STEEL, 0.3, 0.06, 0.15).place(backdrop, x, y + 0.25 * side)
        crown, rod, ram = (
            part(_CASTING, 0.72, 0.24, 0.2),
            part(STEEL, 0.4, 0.1, 0.6),
            part(STEEL, 0.36, 0.17, 0.1),
        )
        sleeve = part((150, 96, 56), 1.0, 0.1, 1.0)
        hand = part(SKINS[rng.integers(len(SKINS))], 0.17, 0.08, 1.0)
        flank = int(rng.choice((-1, 1)))
        away = x + flank * (0.55 * camera.width + 0.12 * side), y + 0.33 * side

        def paint(t: float) -> np.ndarray:
            canvas, stroke = backdrop.copy(), bisect_right(starts_s, t) - 1
            into_s = t - starts_s[stroke]
            down = 0.22 * out_and_back(into_s / STROKE_S) if 0 <= into_s < STROKE_S else 0.0
            rod.place(canvas, x, y + (down - 0.33) * side, math.pi / 2)
            ram.place(canvas, x, y + (down - 0.085) * side)
            crown.place(canvas, x, y - 0.4 * side)
            if 0 <= stroke < len(reaches) and (share := reaches[stroke].share(into_s)):
                reach = reaches[stroke]
                dx, dy = x + reach.place[0] * side - away[0], y + reach.place[1] * side - away[1]
                hand_x, hand_y = away[0] + share * dx, away[1] + share * dy
                hand_y -= reach.arc * side * math.sin(math.pi * share)
                angle = math.atan2(dy, dx)
                hand.place(canvas, hand_x, hand_y, angle)
                back_px = 0.55 * side
                sleeve.place(
                    canvas, hand_x - back_px * math.cos(angle), hand_y - back_px * math.sin(angle), angle
                )
            return canvas

        return paint

    bout = Bout("press", rest_s, starts_s[-1] + STROKE_S, strokes)
    return Scene(camera, seed, bout.end_s + rest_s, (bout,), new_painter)


class _Reach:
    """The hand's one visit, or none, between the starts of two strokes `gap_s` apart."""

    def __init__(self, rng: np.random.Generator, gap_s: float) -> None:
        free_s = gap_s - STROKE_S - 0.2  # the hand keeps clear of the moving ram
        times_s = rng.uniform((0.35, 0.1, 0.3), (1.0, 1.5, 0.9))
        self._in_s, self._hold_s, self._out_s = (times_s * min(1, free_s / times_s.sum())).tolist()
        self._start_s = STROKE_S + 0.1 + rng.uniform() * (free_s - self._in_s - self._hold_s - self._out_s)
        self._happens = rng.uniform() < _REACHING_SHARE
        self.place = rng.uniform(-0.13, 0.13), rng.uniform(0.07, 0.18)
        self.arc = rng.uniform(0, 0.07)

    def share(self, t: float) -> float:
        """How far in the hand is, `t` seconds after the stroke began."""
        t -= self._start_s
        return self._happens * (ease(t / self._in_s) - ease((t - self._in_s - self._hold_s) / self._out_s))


def _backdrop(seed: int, camera: Camera) -> np.ndarray:
    lens = Lens(camera, (0, 1.3, -0.6), 2.0, 1.1)
    return Room(stream(seed, "room"), lens, colour=camera.colour).picture
