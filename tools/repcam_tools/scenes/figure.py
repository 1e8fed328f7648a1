"""A jointed person."""

import math
from typing import NamedTuple

import numpy as np

from repcam_tools.scenes.camera import Point
from repcam_tools.scenes.randomness import Wander, ease
from repcam_tools.scenes.sprites import SKINS, Colour, Limb, Sprite, between, moved

_SHIRTS = (62, 66, 186), (168, 112, 58), (84, 132, 70), (58, 150, 214), (190, 190, 186), (92, 78, 70)
_TROUSERS = (104, 70, 48), (58, 58, 60), (84, 112, 128), (70, 84, 66)
_HAIRS = (30, 34, 44), (42, 62, 96), (84, 132, 168), (150, 150, 152)
_ARM_M, _LEG_M = 0.31, 0.45  # each of the two bones
_STRIDE_M = 1.35
HANGING: tuple[Point, Point] = (-0.24, 0.85, 0.06), (0.24, 0.85, 0.06)


class Pose(NamedTuple):
    x: float
    z: float
    heading: float = 0.0
    """Radians from facing +z toward facing +x."""
    hands: tuple[Point, Point] = HANGING
    """Right and left, from the spot on the floor where the person stands, z being ahead."""
    lean: tuple[float, float] = (0.0, 0.0)
    """How far the shoulders are to the left of the hips and ahead of them, in metres."""
    strides: float = 0.0
    gait: float = 0.0
    """0 when standing and 1 in full stride."""

    def to_room(self, point: Point) -> Point:
        cos, sin = math.cos(self.heading), math.sin(self.heading)
        return self.x + point[0] * cos + point[2] * sin, point[1], self.z - point[0] * sin + point[2] * cos


class Body(NamedTuple):
    """A posed figure, parted where a bench would hide it."""

    pose: Pose
    legs: list[Limb]
    upper: list[Limb]
    hands: list[Point]


class Figure:
    """One person's build and clothes."""

    def __init__(self, rng: np.random.Generator, pixels_per_m: float, *, colour: bool) -> None:
        def sprite(
            tint: Colour,
            length_m: float,
            width_m: float,
            texture: float,
            checks: tuple[float, float] = (0, 0),
        ) -> Sprite:
            size_px = length_m * pixels_per_m, width_m * pixels_per_m
            rounding = 0.55 if width_m > 0.3 else 1.0
            return Sprite(
                rng, tint, size_px, colour=colour, texture=texture, checks=checks, rounding=rounding
            )

        self._size, self._girth = rng.uniform(0.94, 1.07), rng.uniform(0.9, 1.15)
        shirt, trousers, hair, skin = (
            tints[rng.integers(len(tints))] for tints in (_SHIRTS, _TROUSERS, _HAIRS, SKINS)
        )
        hoops, stripes = ((1, 1), (1, 1), (1, 0), (0, 0))[rng.integers(4)]
        self._torso = sprite(shirt, 0.58, 0.38, 0.06, (6 * hoops, 4 * stripes))
        self._sleeve = sprite(shirt, 0.36, 0.1, 0.07, (4 * hoops, stripes))
        self._forearm = self._sleeve if rng.uniform() < 0.5 else sprite(skin, 0.34, 0.08, 0.04)
        self._leg = sprite(trousers, 0.58, 0.15, 0.1)
        self._hand, self._head = sprite(skin, 0.1, 0.08, 0.05), sprite(skin, 0.25, 0.17, 0.02)
        self._hair, self._glasses = sprite(hair, 0.19, 0.15, 0.12), sprite((70, 62, 56), 0.13, 0.035, 0.2)
        self._sways = Wander(rng, 2.9), Wander(rng, 2.1)

    def body(self, pose: Pose, t: float) -> Body:
        """At time `t`, for nobody stands quite still."""
        size, girth, place = self._size, self._girth, pose.to_room
        angle = 2 * math.pi * pose.strides
        swing = pose.gait * math.sin(angle)
        hips = 0.0, 0.95 * size - 0.04 * swing * swing, 0.0
        left, ahead = pose.lean[0] + 0.004 * self._sways[0](t), pose.lean[1] + 0.004 * self._sways[1](t)
        spine = left, math.sqrt(max((0.47 * size) ** 2 - left**2 - ahead**2, 0.01)), ahead
        neck = moved(hips, spine)
        head = moved(moved(neck, spine, 0.32), (0, 0, 0.03))

        def rod(sprite: Sprite, origin: Point, start: Point, end: Point, radius_m: float) -> Limb:
            return Limb(sprite, place(moved(origin, start)), place(moved(origin, end)), radius_m)

        broad = 0.15 * girth * math.cos(pose.heading), 0.0, -0.15 * girth * math.sin(pose.heading)
        upper = [
            Limb(self._torso, place(moved(hips, spine, 0.13)), place(moved(neck, spine, -0.1)), 0.11, broad),
            rod(self._head, head, (0, -0.04, 0.012), (0, 0.03, 0.012), 0.083),
            rod(self._hair, head, (0, 0.035, -0.025), (0, 0.06, -0.012), 0.09),
            rod(self._glasses, head, (-0.05, 0.012, 0.07), (0.05, 0.012, 0.07), 0.016),
        ]
        legs, hands = [], []
        for side, target in zip((-1, 1), pose.hands, strict=True):
            shoulder = moved(neck, (side * 0.19 * girth, -0.01, 0.01))
            target = moved(target, (0, 0.04 * swing * swing, -0.2 * side * swing))
            elbow, hand = map(place, _bend(shoulder, target, _ARM_M * size, (0.6 * side, -0.6, -0.6)))
            hands.append(hand)
            upper += [
                Limb(self._sleeve, place(shoulder), elbow, 0.052 * girth),
                Limb(self._forearm, elbow, between(elbow, hand, 0.8), 0.041 * girth),
                Limb(self._hand, between(elbow, hand, 0.92), hand, 0.04),
            ]
            hip = moved(hips, (0.09 * side, -0.02, 0))
            lift = 0.11 * pose.gait * max(side * math.cos(angle), 0) ** 2
            step = 0.11 * side, 0.05 + lift, 0.32 * side * swing
            knee, foot = map(place, _bend(hip, step, _LEG_M * size, (0, 0, 1)))
            legs += [Limb(self._leg, place(hip), knee, 0.085 * girth), Limb(self._leg, knee, foot, 0.062)]
        return Body(pose, legs, upper, hands)


def walking(start: Pose, end: Pose, t: float, duration_s: float) -> Pose:
    """`t` seconds into a straight walk that gathers speed, slows down, and turns at both ends."""
    ramp_s = min(0.6, duration_s / 2)
    t = min(max(t, 0.0), duration_s)
    rising, falling = min(t, ramp_s), max(t - duration_s + ramp_s, 0)
    share = (t - rising + (rising**2 - falling**2) / (2 * ramp_s)) / (duration_s - ramp_s)
    dx, dz = end.x - start.x, end.z - start.z
    distance_m = math.hypot(dx, dz)
    setting_off, arriving = ease(rising / ramp_s), ease(falling / ramp_s)
    heading = start.heading + setting_off * math.remainder(math.atan2(dx, dz) - start.heading, math.tau)
    heading += arriving * math.remainder(end.heading - math.atan2(dx, dz), math.tau)
    vigour = min(max(distance_m / duration_s, 0.5), 1.1)  # slow walkers take shorter steps
    strides = share * distance_m / (_STRIDE_M * vigour)
    gait = vigour * (setting_off - arriving)
    return Pose(
        start.x + share * dx, start.z + share * dz, heading, end.hands, (0, 0.04 * gait), strides, gait
    )


def _bend(root: Point, target: Point, bone_m: float, toward: Point) -> tuple[Point, Point]:
    """The middle joint and the tip of two equal bones that reach for `target`."""
    line = moved(target, root, -1)
    length = math.hypot(*line) or 1e-6
    tip = moved(root, line, min(1.0, 1.98 * bone_m / length))
    out = moved(toward, line, -(toward[0] * line[0] + toward[1] * line[1] + toward[2] * line[2]) / length**2)
    bulge = math.sqrt(bone_m**2 - min(length / 2, 0.99 * bone_m) ** 2)
    return moved(between(root, tip, 0.5), out, bulge / (math.hypot(*out) or 1.0)), tip
