"""The papers' ten activities: how the hands move, and the tool that they hold."""

import math
from typing import NamedTuple

import numpy as np

from repcam_tools.scenes.camera import Point
from repcam_tools.scenes.figure import Body
from repcam_tools.scenes.rhythm import out_and_back
from repcam_tools.scenes.sprites import STEEL, Colour, Limb, Sprite, moved

_NONE: Point = 0, 0, 0
_WOOD, _RED, _DARK, _CREAM = (60, 104, 156), (48, 52, 200), (70, 66, 62), (214, 232, 238)


class _Piece(NamedTuple):
    """Part of a tool, between two distances from the grip, or across its shaft at the first of them."""

    tint: Colour
    start_m: float
    end_m: float
    radius_m: float
    across_m: float = 0.0
    blade: Point | None = None


class _Motion(NamedTuple):
    """Places are as in `Pose.hands`."""

    cadence_hz: float
    rest: Point
    stroke: Point
    out_share: float
    aim: Point
    """Where the tool points at rest."""
    tool: tuple[_Piece, ...]
    swing: Point = _NONE
    """How its aim has changed at the far end of the stroke."""
    loop: Point = _NONE
    """How the way out differs from the way back."""
    second_hand: Point | None = None
    """From the first hand, if both hold the tool."""
    lean: float = 0.1
    """The share of the stroke that the shoulders follow."""
    strikes: bool = False


# fmt: off
_MOTIONS = {
    "filing": _Motion(
        1.7, (-0.27, 0.98, 0.28), (0.15, -0.01, 0.08), 0.58, (0.9, -0.1, 0.4),
        (_Piece(_RED, -0.04, 0.07, 0.017), _Piece(_DARK, 0.08, 0.32, 0.012)),
        loop=(0, -0.012, 0), second_hand=(0.29, -0.01, 0.13), lean=0.2),
    "hammering": _Motion(
        2.1, (-0.25, 0.99, 0.33), (-0.04, 0.22, -0.05), 0.62, (0.85, 0, 0.5),
        (_Piece(_WOOD, -0.05, 0.25, 0.014), _Piece(_DARK, 0.26, 0.26, 0.023, 0.045)),
        swing=(-0.6, 1.0, -0.4), lean=0.04, strikes=True),
    "planing": _Motion(
        0.75, (-0.33, 1.0, 0.35), (0.42, 0, 0.04), 0.56, (1, -0.25, 0.05),
        (_Piece(_WOOD, 0.02, 0.05, 0.03), _Piece(_DARK, 0.0, 0.24, 0.03)),
        loop=(0, -0.012, 0), second_hand=(0.2, 0, 0.02), lean=0.4),
    "sawing": _Motion(
        1.3, (-0.36, 1.14, 0.18), (0.21, -0.11, 0.14), 0.48, (0.76, -0.4, 0.5),
        (_Piece(_RED, 0.045, 0.08, 0.04), _Piece(STEEL, 0.1, 0.43, 0.006, blade=(0.015, 0.045, 0))),
        lean=0.18),
    "screwing": _Motion(
        1.45, (-0.08, 1.14, 0.38), (-0.055, 0.012, -0.02), 0.64, (0.05, -1, 0.05),
        (_Piece(_RED, -0.03, 0.07, 0.019), _Piece(STEEL, 0.09, 0.22, 0.006)),
        swing=(0.25, 0, 0.09), loop=(0, 0.008, 0.012), lean=0.08),
    "paint_roller": _Motion(
        0.6, (-0.35, 0.98, 0.33), (0, 0.36, 0.02), 0.5, (-0.9, 0.1, 0.3),
        (_Piece(_RED, -0.04, 0.18, 0.012), _Piece(_CREAM, 0.195, 0.205, 0.036, blade=(0, 0, 0.09))),
        swing=(0, 0.25, 0), lean=0.05),
    "paste_brush": _Motion(
        0.95, (-0.33, 1.08, 0.38), (0.34, 0, 0.03), 0.5, (-0.35, -0.9, 0.2),
        (_Piece(_WOOD, -0.04, 0.09, 0.015), _Piece(_CREAM, 0.11, 0.15, 0.02, blade=(0.055, 0, 0))),
        swing=(0.7, 0, 0), loop=(0, 0.012, 0.05), lean=0.1),
    "putty_knife": _Motion(
        1.1, (-0.04, 1.02, 0.44), (-0.17, 0, -0.12), 0.68, (0.7, -0.6, 0.3),
        (_Piece(_WOOD, -0.04, 0.07, 0.016), _Piece(STEEL, 0.09, 0.17, 0.006, blade=(0.025, 0.025, 0))),
        swing=(0.1, 0.15, 0), loop=(0, -0.035, 0), lean=0.08),
    "sanding": _Motion(
        2.8, (-0.2, 0.97, 0.38), (0.14, 0, 0.02), 0.5, (1, -0.15, 0.1),
        (_Piece((60, 90, 170), -0.04, 0.09, 0.03),),
        loop=(0, 0, 0.035), lean=0.1),
    "wrench": _Motion(
        0.85, (-0.27, 0.99, 0.38), (0.07, 0.17, -0.03), 0.36, (1, -0.15, 0.1),
        (_Piece(STEEL, -0.04, 0.22, 0.013), _Piece(_DARK, 0.23, 0.25, 0.028)),
        swing=(-0.3, -0.68, 0.1), lean=0.12),
}
# fmt: on
ACTIVITIES = tuple(_MOTIONS)


class Grip(NamedTuple):
    """What the arms are doing at one moment."""

    right: Point
    left: Point
    aim: Point
    lean: Point


class Manner:
    """One person's way of doing an activity: tempo, reach, direction and place on the bench."""

    def __init__(self, activity: str, rng: np.random.Generator) -> None:
        if activity not in _MOTIONS:
            raise ValueError(f"no activity {activity!r}; there are {', '.join(ACTIVITIES)}")
        self._motion = motion = _MOTIONS[activity]
        self.cadence_hz = motion.cadence_hz * rng.uniform(0.87, 1.15)
        self._rest = moved(
            motion.rest, (rng.uniform(-0.04, 0.04), rng.uniform(0, 0.02), rng.normal(0, 0.015))
        )
        askew = rng.normal(0, 0.06), rng.normal(0, 0.03), rng.normal(0, 0.06)
        self._stroke = moved(motion.stroke, askew, math.hypot(*motion.stroke))
        self._reach = rng.uniform(0.8, 1.2)
        self._out_share = motion.out_share + rng.uniform(-0.03, 0.03)
        self._free_hand = rng.uniform(0.17, 0.3), 0.95, rng.uniform(0.32, 0.4)
        self._stoop = rng.uniform(0.09, 0.15)

    def grip(self, phase: float = 0.0, reach: float = 0.0) -> Grip:
        """At rest by default."""
        motion, reach = self._motion, reach * self._reach
        out = out_and_back(phase, self._out_share)
        aside = math.sin(math.tau * phase) * math.sqrt(out)
        if motion.strikes and phase > self._out_share:
            # The blow gathers speed until it lands, and the head then lies still for a moment.
            out = max(1 - ((phase - self._out_share) / (0.75 * (1 - self._out_share))) ** 2, 0)
        right = moved(moved(self._rest, self._stroke, reach * out), motion.loop, reach * aside)
        left = moved(right, motion.second_hand) if motion.second_hand else self._free_hand
        lean = moved((-0.02, 0, self._stoop), self._stroke, motion.lean * reach * out)
        return Grip(right, left, moved(motion.aim, motion.swing, reach * out), lean)


class Tool:
    def __init__(self, activity: str, rng: np.random.Generator, pixels_per_m: float, *, colour: bool) -> None:
        self._pieces = []
        for piece in _MOTIONS[activity].tool:
            length_m = piece.end_m - piece.start_m + 2 * (piece.across_m + piece.radius_m)
            width_m = 2 * math.hypot(piece.radius_m, *(piece.blade or _NONE))
            size_px = length_m * pixels_per_m, width_m * pixels_per_m
            self._pieces.append((piece, Sprite(rng, piece.tint, size_px, colour=colour, rounding=0.4)))

    def limbs(self, body: Body, aim: Point) -> list[Limb]:
        """Held in the right hand."""
        hand, turn = body.hands[0], body.pose._replace(x=0, z=0).to_room
        along = turn(moved(_NONE, aim, 1 / (math.hypot(*aim) or 1.0)))
        across = turn(moved(_NONE, (-aim[1], aim[0], 0), 1 / (math.hypot(aim[0], aim[1]) or 1.0)))
        return [
            Limb(
                sprite,
                moved(moved(hand, along, piece.start_m), across, -piece.across_m),
                moved(moved(hand, along, piece.end_m), across, piece.across_m),
                piece.radius_m,
                turn(piece.blade) if piece.blade else None,
            )
            for piece, sprite in self._pieces
        ]
