"""A person at the bench, following a script."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from repcam_tools.scenes.activities import Grip, Manner, Tool
from repcam_tools.scenes.camera import DEFAULT_CAMERA, Camera, Lens, Painter, Scene
from repcam_tools.scenes.figure import HANGING, Figure, Pose, walking
from repcam_tools.scenes.randomness import Wander, ease, stream
from repcam_tools.scenes.rhythm import Bout, Tempo
from repcam_tools.scenes.room import Room
from repcam_tools.scenes.sprites import between, moved

_SETTLE_S = 0.7  # for the hands to get from one task to the next
_JITTER = 0.03
_DOOR_M = 2.6
_AT_EASE = Grip(*HANGING, (0.1, -0.8, 0.6), (0, 0, 0))


@dataclass(frozen=True)
class Empty:
    seconds: float


@dataclass(frozen=True)
class WalkIn:
    seconds: float = 3.0


@dataclass(frozen=True)
class Stand:
    """Upright with the arms down, raising them at the end if work follows."""

    seconds: float


@dataclass(frozen=True)
class Work:
    """`cadence_hz` is the mean, by default the worker's own. A `drift` of 0.3 runs from -15% to +15%."""

    activity: str
    cycles: int
    cadence_hz: float | None = None
    drift: float = 0.0


@dataclass(frozen=True)
class Pause:
    """With the tool resting on the work."""

    seconds: float


@dataclass(frozen=True)
class WalkOut:
    seconds: float = 3.0


Step = Empty | WalkIn | Stand | Work | Pause | WalkOut


def scripted(steps: Sequence[Step], seed: int = 0, camera: Camera = DEFAULT_CAMERA) -> Scene:
    """The steps one after another, with a bout for each `Work`. The seed picks room, person and manner."""
    script = _Script(steps, seed)
    return Scene(camera, seed, script.starts_s[-1], script.bouts, lambda: _painter(script, seed, camera))


def workshop(activity: str, seconds: float = 12.0, seed: int = 0, camera: Camera = DEFAULT_CAMERA) -> Scene:
    """A clip of one activity: as many whole cycles as fit, and rest for what remains."""
    cadence_hz = _manner(activity, seed).cadence_hz
    cycles = max(int(seconds * cadence_hz), 1)
    cadence_hz = max(cadence_hz, 1 / seconds)
    drift = stream(seed, "drift").uniform(-0.08, 0.08)
    steps = Work(activity, cycles, cadence_hz, drift), Pause(max(seconds - cycles / cadence_hz, 0))
    return scripted(steps, seed, camera)


def _manner(activity: str, seed: int) -> Manner:
    return Manner(activity, stream(seed, activity))


class _Script:
    """What the arms do, and when."""

    def __init__(self, steps: Sequence[Step], seed: int) -> None:
        self.steps = tuple(steps)
        works = {index: step for index, step in enumerate(steps) if isinstance(step, Work)}
        self.manners = {work.activity: _manner(work.activity, seed) for work in works.values()}
        self._rhythms: dict[int, tuple[Tempo, float]] = {}
        rng = stream(seed, "rhythm")
        for index, work in works.items():
            usual_hz = self.manners[work.activity].cadence_hz
            cadence_hz = usual_hz if work.cadence_hz is None else work.cadence_hz
            rhythm = Tempo(rng, work.cycles, cadence_hz, work.drift, _JITTER)
            self._rhythms[index] = rhythm, min(1, math.sqrt(2 * usual_hz / cadence_hz))  # haste shortens it
        lengths_s = (
            self._rhythms[index][0].duration_s if isinstance(step, Work) else step.seconds
            for index, step in enumerate(steps)
        )
        self.starts_s = list(accumulate(lengths_s, initial=0.0))
        self.bouts = tuple(
            Bout(work.activity, self.starts_s[index], self.starts_s[index + 1], work.cycles)
            for index, work in works.items()
        )
        # For each step, the activity whose tool is in the hand.
        self.holding: list[str | None] = []
        held = None
        for index, step in enumerate(steps):
            if held is None or isinstance(step, Work | Empty):
                held = next((work.activity for later, work in works.items() if later >= index), None)
            self.holding.append(held)

    def grip(self, index: int, t: float) -> Grip:
        """`t` seconds into a step."""
        step, length_s = self.steps[index], self.starts_s[index + 1] - self.starts_s[index]
        grip = self._resting(index)
        if isinstance(step, Work):
            rhythm, haste = self._rhythms[index]
            phase, reach = rhythm.at(t)
            grip = self.manners[step.activity].grip(phase, reach * haste)
        settle_s = min(_SETTLE_S, length_s)
        if index and t < settle_s and not self._prepares(index - 1):
            grip = _mix(self._resting(index - 1), grip, t / settle_s)
        if self._prepares(index) and t > length_s - settle_s:
            grip = _mix(self._resting(index + 1), grip, (length_s - t) / settle_s)
        return grip

    def _resting(self, index: int) -> Grip:
        activity = self.holding[index]
        at_work = isinstance(self.steps[index], Work | Pause)
        return self.manners[activity].grip() if activity and at_work else _AT_EASE

    def _prepares(self, index: int) -> bool:
        """Whether a step ends by bringing the hands to the work that follows."""
        return index + 1 in self._rhythms and index not in self._rhythms


def _mix(start: Grip, end: Grip, share: float) -> Grip:
    return Grip(*(between(a, b, ease(share)) for a, b in zip(start, end, strict=True)))


def _painter(script: _Script, seed: int, camera: Camera) -> Painter:
    rng = stream(seed, "setting")
    target = rng.uniform(-0.2, 0.1), rng.uniform(1.14, 1.24), 0.25
    lens = Lens(camera, target, rng.uniform(2.6, 3.2), rng.uniform(1.35, 1.65))
    spot = Pose(rng.uniform(-0.03, 0.05), 0.0)
    # Beyond the picture, in a wide one too.
    door_m = max(_DOOR_M, 0.75 * camera.width / lens.pixels_per_m) * rng.choice((-1, 1))
    entrance, way_out = Pose(door_m, -0.5), Pose(door_m * rng.choice((-1, 1)), -0.5)
    figure = Figure(rng, lens.pixels_per_m, colour=camera.colour)
    room = Room(stream(seed, "room"), lens, colour=camera.colour)
    creep = Wander(rng, 4.0), Wander(rng, 5.0)
    tools = {name: Tool(name, rng, lens.pixels_per_m, colour=camera.colour) for name in script.manners}

    def paint(t: float) -> np.ndarray:
        index = min(bisect_right(script.starts_s, t), len(script.steps)) - 1
        step, into_s = script.steps[index], t - script.starts_s[index]
        if isinstance(step, Empty):
            return room.picture
        pose, grip = spot, script.grip(index, into_s)
        if isinstance(step, WalkIn):
            pose = walking(entrance, spot, into_s, step.seconds)
        elif isinstance(step, WalkOut):
            pose = walking(spot, way_out, into_s, step.seconds)
        right = moved(grip.right, (creep[0](t), 0, creep[1](t)), 0.008)
        lean = grip.lean[0], grip.lean[2] + pose.lean[1]
        body = figure.body(pose._replace(hands=(right, grip.left), lean=lean), t)
        if activity := script.holding[index]:
            body.upper.extend(tools[activity].limbs(body, grip.aim))
        return room.draw([body])

    return paint
