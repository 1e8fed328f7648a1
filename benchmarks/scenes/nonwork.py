"""What goes on in a workshop when nobody works."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from repcam_tools.scenes.camera import DEFAULT_CAMERA, Camera, Painter, Point, Scene
from repcam_tools.scenes.empty import empty_room
from repcam_tools.scenes.figure import HANGING, Body, Figure, Pose, walking
from repcam_tools.scenes.randomness import Wander, ease, log_uniform, stream
from repcam_tools.scenes.room import BENCH_FRONT_M, WALL_M
from repcam_tools.scenes.sprites import Limb, Sprite, between, moved

_CARRYING: tuple[Point, Point] = (-0.17, 1.05, 0.3), (0.17, 1.05, 0.3)


class _Spell(NamedTuple):
    """A stretch of time, and what to show at each moment since it began."""

    seconds: float
    paint: Painter


def non_work(seconds: float, seed: int = 0, camera: Camera = DEFAULT_CAMERA) -> Scene:
    """Passing, standing about, tidying, shadows and empty spells at random, under slowly changing light."""

    def new_painter() -> Painter:
        paint = _in_turn(_Day(seed, camera).spells())
        rng = stream(seed, "daylight")
        hours, clouds = Wander(rng, 400), Wander(rng, 17)
        return lambda t: cv2.convertScaleAbs(paint(t), alpha=0.92 + 0.14 * hours(t) + 0.05 * clouds(t))

    return Scene(camera, seed, seconds, (), new_painter)


def fidgeting(rng: np.random.Generator) -> Callable[[float], Pose]:
    """The pose, at rising times, of someone who keeps busy within a step of the origin."""
    start = end = Pose(0, 0)
    start_s = move_s = next_s = 0.0

    def posing(t: float) -> Pose:
        nonlocal start, end, start_s, move_s, next_s
        while t >= next_s:
            start, start_s, move_s = end, next_s, log_uniform(rng, 0.5, 1.6)
            next_s += move_s + log_uniform(rng, 0.05, 1.5)
            end = _reaching(rng, start, both=False) if rng.uniform() < 0.6 else _shifting(rng, start)
            end = end._replace(
                x=rng.normal(0.5 * start.x, 0.08), heading=rng.normal(0.5 * start.heading, 0.5)
            )
        return _blend(start, end, ease((t - start_s) / move_s))

    return posing


def _in_turn(spells: Iterator[_Spell]) -> Painter:
    spell, start_s = next(spells), 0.0

    def paint(t: float) -> np.ndarray:
        nonlocal spell, start_s
        while t >= start_s + spell.seconds:
            spell, start_s = next(spells), start_s + spell.seconds
        return spell.paint(t - start_s)

    return paint


class _Day:
    """One room, and an endless run of things that happen in it."""

    def __init__(self, seed: int, camera: Camera) -> None:
        self._rng = rng = stream(seed, "non-work")
        self._colour = camera.colour
        self._lens, self.room = empty_room(rng, seed, camera)
        self._door_m = max(3.0, 0.8 * camera.width / self._lens.pixels_per_m)

    def spells(self) -> Iterator[_Spell]:
        rng = self._rng
        while True:
            yield _Spell(log_uniform(rng, 0.5, 15), lambda t: self.room.picture)
            kind = rng.uniform()
            if kind < 0.5:
                yield self._passing()
            elif kind < 0.65:
                yield self._shadow()
            else:
                yield from self._visit(tidies=kind > 0.77)

    def _figure(self) -> Figure:
        return Figure(self._rng, self._lens.pixels_per_m, colour=self._colour)

    def _passing(self) -> _Spell:
        """One person, or two on their own ways, behind the bench or before it."""
        rng, walks = self._rng, []
        for delay_s in (0.0, rng.uniform(0.5, 3))[: 1 + (rng.uniform() < 0.25)]:
            lane_m = (WALL_M + 0.5, -0.1) if rng.uniform() < 0.6 else (BENCH_FRONT_M + 0.3, 1.9)
            x = self._door_m * rng.choice((-1, 1))
            start, end = Pose(x, rng.uniform(*lane_m)), Pose(-x, rng.uniform(*lane_m))
            walks.append((self._figure(), start, end, delay_s, 2 * self._door_m / rng.uniform(0.6, 1.7)))

        def paint(t: float) -> np.ndarray:
            return self.room.draw(
                [
                    figure.body(walking(start, end, t - delay_s, length_s), t)
                    for figure, start, end, delay_s, length_s in walks
                    if 0 <= t - delay_s <= length_s
                ]
            )

        return _Spell(max(delay_s + length_s for *_, delay_s, length_s in walks), paint)

    def _shadow(self) -> _Spell:
        """Of something out of view: soft, and uneven in its pace."""
        rng, (height, width) = self._rng, self.room.picture.shape[:2]
        seconds, depth = log_uniform(rng, 2, 20), rng.uniform(0.15, 0.45)
        breadth, slant, way = rng.uniform(0.08, 0.3), rng.uniform(-0.5, 0.5), rng.choice((-1, 1))
        across = way * (np.linspace(-0.5, 0.5, 32) + slant * np.linspace(-0.5, 0.5, 24)[:, None])
        dawdle = Wander(rng, rng.uniform(1, 3))

        def paint(t: float) -> np.ndarray:
            middle = (2 * t / seconds - 1) * (0.9 + 2 * breadth) + 0.1 * dawdle(t)
            light = (255 * (1 - depth * np.exp(-(((across - middle) / breadth) ** 4)))).astype(np.uint8)
            shade = cv2.resize(cv2.merge([light] * 3) if self._colour else light, (width, height))
            return cv2.multiply(self.room.picture, shade, scale=1 / 255)

        return _Spell(seconds, paint)

    def _visit(self, *, tidies: bool) -> Iterator[_Spell]:
        """Someone comes in, tidies or stands about, and leaves."""
        rng, figure, clock_s = self._rng, self._figure(), 0.0
        size_px = 0.3 * self._lens.pixels_per_m, 0.2 * self._lens.pixels_per_m
        box = Sprite(rng, (90, 135, 175), size_px, colour=self._colour, rounding=0.1)
        pose = Pose(self._door_m * rng.choice((-1, 1)), rng.uniform(-0.9, -0.2))
        laden = tidies and rng.uniform() < 0.5

        def spell(seconds: float, posing: Callable[[float], Pose]) -> _Spell:
            nonlocal pose, clock_s
            pose, start_s, clock_s, carries = posing(seconds), clock_s, clock_s + seconds, laden

            def paint(t: float) -> np.ndarray:
                body = figure.body(posing(t), start_s + t)
                return self.room.draw([_holding(body, box) if carries else body])

            return _Spell(seconds, paint)

        def walk(x: float, z: float, heading: float) -> Iterator[_Spell]:
            hands = _CARRYING if laden else HANGING
            yield change(pose._replace(hands=hands, lean=(0, 0)), rng.uniform(0.4, 1))
            start, end = pose, Pose(x, z, heading, hands)
            seconds = 0.8 + math.hypot(x - start.x, z - start.z) / rng.uniform(0.6, 1.3)
            yield spell(seconds, lambda t: walking(start, end, t, seconds))

        def change(end: Pose, seconds: float, hold_s: float = 0.0) -> _Spell:
            start = pose
            return spell(seconds + hold_s, lambda t: _blend(start, end, ease(t / seconds)))

        for _ in range(rng.integers(1, 5)):
            at_shelves = rng.uniform() < 0.3
            z, heading = (WALL_M + 0.7, math.pi) if at_shelves else (rng.uniform(-0.2, 0), 0.0)
            yield from walk(rng.uniform(-0.9, 0.9), z, heading + rng.uniform(-0.5, 0.5))
            for _ in range(rng.integers(2, 9)):
                if tidies:
                    end = _reaching(rng, pose, both=laden)
                    yield change(end, log_uniform(rng, 0.45, 1.6), log_uniform(rng, 0.05, 3))
                else:
                    yield change(_shifting(rng, pose), log_uniform(rng, 0.6, 2), log_uniform(rng, 0.3, 6))
        yield from walk(self._door_m * rng.choice((-1, 1)), rng.uniform(-0.9, -0.2), 0.0)


def _reaching(rng: np.random.Generator, pose: Pose, *, both: bool) -> Pose:
    """To the bench, up to a shelf, or down with a bend of the back."""
    height_m = (rng.uniform(0.92, 1.1), rng.uniform(1.1, 1.75), rng.uniform(0.6, 0.9))[rng.integers(3)]
    low = height_m < 0.9
    x = rng.uniform(-0.55, 0.55)
    place = x, height_m, 0.15 if low else rng.uniform(0.25, 0.6)
    hands = (place, pose.hands[1]) if x < 0 else (pose.hands[0], place)
    if both:
        hands = moved(place, (-0.17, 0, 0)), moved(place, (0.17, 0, 0))
    elif rng.uniform() < 0.25:
        return pose._replace(hands=HANGING, lean=(0, 0))
    return pose._replace(hands=hands, lean=(0.3 * x, rng.uniform(0.3, 0.4) if low else 0.3 * place[2]))


def _shifting(rng: np.random.Generator, pose: Pose) -> Pose:
    """Weight to another foot, and the arms down, folded, on the hips or up to the head."""
    folded, akimbo = ((0.1, 1.2, 0.18), (-0.1, 1.17, 0.17)), ((-0.2, 1.02, 0.04), (0.2, 1.02, 0.04))
    hands = (pose.hands, HANGING, folded, akimbo, ((-0.08, 1.6, 0.1), HANGING[1]))[rng.integers(5)]
    lean = rng.normal(0, 0.03), rng.normal(0.02, 0.03)
    return Pose(pose.x + rng.normal(0, 0.05), pose.z, pose.heading + rng.normal(0, 0.3), hands, lean)


def _blend(start: Pose, end: Pose, share: float) -> Pose:
    x, z, heading = between(start[:3], end[:3], share)
    left, ahead, _ = between((*start.lean, 0), (*end.lean, 0), share)
    hands = between(start.hands[0], end.hands[0], share), between(start.hands[1], end.hands[1], share)
    return Pose(x, z, heading, hands, (left, ahead))


def _holding(body: Body, box: Sprite) -> Body:
    right, left = body.hands
    body.upper.append(Limb(box, between(right, left, 0.35), between(right, left, 0.65), 0.1))
    return body
