"""Tells a stream that has frozen on one picture from a scene that has come to rest.

Identical pictures alone prove nothing, since a still scene compresses to just that. But real things slow down
before they stop, or stop where they have stood or turned back before, and a freeze does neither. So a stream
is frozen when motion in full swing ends from one frame to the next, in a new place, and no noise follows.
A belt stops so too. With one in view, the noise must have been plain before.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from repcam.sources.frame import Frame
from repcam.sources.noise import Noise

FROZEN_AFTER_S = 1.0  # sooner than a pause can end a bout
_SAMPLES = 80  # along the picture's longer side

# Motion is the change of the samples beyond _NOISE grey levels, summed.
_NOISE = 10
_LEAST_MOTION, _CLEAR_MOTION = 100, 300  # key frames and compression can give about the first
_SWING_S, _SWING_STEPS = 1.0, 3  # motion in full swing has this many steps in this time...
_FULL_SWING = 0.5  # ...and the last is this share of the larger ones
_SETTLING = 0.1  # of the last step: an encoder goes on sharpening a frozen picture by this much...
_SETTLED_S = 0.6  # ...and for this long
_POSE_S, _POSES = 0.25, 480  # a slow camera's repeated pictures last less than one pose
_SAME = 0.25  # the share of a part's samples that may differ, or move, while it stands in the same place
_TURNS = 64
_NEAR = 0.75  # of a step: pictures that differ by less show a part in one place


class _Pose(NamedTuple):
    t: float
    picture: np.ndarray
    moved: np.ndarray
    """The samples that have changed since the pose before."""


class FreezeDetector:
    def __init__(self) -> None:
        self._begin(np.zeros((0, 0), np.int16))

    def _begin(self, picture: np.ndarray) -> None:
        self._last = picture
        self._frozen: bool | None = False
        """None while the latest motion has yet to be judged."""
        self._steps = deque([(-math.inf, 0)], maxlen=64)
        """The time and amount of the latest motion."""
        self._noise = Noise()
        self._part = np.zeros(picture.shape, bool)
        """The samples that moved last."""
        self._moved = np.ones(picture.shape, bool)
        self._poses: deque[_Pose] = deque(maxlen=_POSES)
        self._moving: deque[tuple[np.ndarray, int]] = deque(maxlen=2)
        """The last pictures that differed, each with its step."""
        self._turns: deque[np.ndarray] = deque(maxlen=_TURNS)

    def is_frozen(self, frame: Frame, *, has_belt: bool = False) -> bool:
        """Wants every frame."""
        height, width = frame.luma.shape
        step = max(max(height, width) // _SAMPLES, 1)
        # A camera's printed clock, along the top or bottom, may go on over a frozen picture.
        picture = frame.luma[height // 12 : height - height // 12 : step, ::step].astype(np.int16)
        if picture.shape != self._last.shape:
            self._begin(picture)
        change, self._last = np.abs(picture - self._last), picture
        changed, motion = change > _NOISE, _motion(change)
        moved_t, last_step = self._steps[-1]
        least = _LEAST_MOTION if self._frozen is False else max(_LEAST_MOTION, _SETTLING * last_step)
        if motion >= least:
            self._steps.append((frame.t, motion))
            self._part, self._frozen = changed, None
            self._noise.note_motion()
            if not self._poses or frame.t - self._poses[-1].t >= _POSE_S:
                self._noise.measure_beside(change, changed | self._moved)
            self._note_turn(picture, motion)
        elif frame.t - moved_t > _SETTLED_S and self._frozen is not False:
            self._noise.add_still(change)
            if frame.t - moved_t >= FROZEN_AFTER_S:
                may_be = not self._noise.goes_on and (self._noise.was_plain or not has_belt)
                self._frozen = may_be and (self._frozen or self._stopped_dead())
        self._remember(frame.t, picture, changed)
        return bool(self._frozen)

    def _note_turn(self, picture: np.ndarray, step: int) -> None:
        """A part has turned back if two steps leave it nearer than one."""
        if len(self._moving) == 2:
            (before, _), (turn, step_before) = self._moving
            if _motion(np.abs(picture - before)) < _NEAR * max(step, step_before):
                self._turns.append(turn.astype(np.uint8))
        self._moving.append((picture, step))

    def _remember(self, t: float, picture: np.ndarray, changed: np.ndarray) -> None:
        self._moved |= changed
        # Frozen pictures are kept too, or a machine that always stops dead would be a fault at every cycle.
        if not self._poses or t - self._poses[-1].t >= _POSE_S:
            self._poses.append(_Pose(t, picture.astype(np.uint8), self._moved))
            self._moved = np.zeros(picture.shape, bool)

    def _stopped_dead(self) -> bool:
        """Whether the latest motion ended in full swing, at a place where that part never stood or turned."""
        moved_t, last_step = self._steps[-1]
        swing = [motion for t, motion in self._steps if t > moved_t - _SWING_S]
        if len(swing) < _SWING_STEPS or last_step < max(
            _CLEAR_MOTION, _FULL_SWING * np.quantile(swing, 0.75)
        ):
            return False
        part = np.flatnonzero(self._part)
        now = self._last.take(part)
        if any(_motion(np.abs(turn - self._last)) < _NEAR * last_step for turn in self._turns):
            return False
        return not any(
            np.mean(pose.moved.take(part) | (np.abs(pose.picture.take(part) - now) > _NOISE)) < _SAME
            for pose in self._poses
            if pose.t < moved_t
        )


def _motion(change: np.ndarray) -> int:
    return int(np.maximum(change, _NOISE).sum()) - _NOISE * change.size
