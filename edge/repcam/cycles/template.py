"""One cycle of a mover, as a row of states.

Each state stands for the same amount of motion and not for the same time, so pace, holds and rests are no
part of a template. Motion is compared by its *features*: flow, change of brightness and moving area in the
lattice's pools, each scaled to a fixed length. The cycle's mean features are taken off, or any motion in the
same place would match.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import History
from repcam.cycles.lattice import AREA, CHANNELS, LIGHT, POOLS, Lattice
from repcam.kernels import frame_kernel, helper
from repcam.motion.lanes import dot, f32, span
from repcam.motion.trace import Box

STATES, FEATURES = 24, CHANNELS * POOLS
_HALVES, _BEFORE = np.linspace(0, 1, 2 * STATES + 1), np.arange(STATES) - 1


@dataclass(frozen=True, eq=False)
class Template:
    lattice: Lattice
    steps: np.ndarray
    """float32 (state, channel, node): the usual motion in each state."""
    focus: np.ndarray
    """(node), from 0 to 1: where its mover is."""
    seconds: np.ndarray
    """(state): how long each usually takes."""
    step_s: float
    """The geometric mean of that, which holds and rests hardly change."""
    frames: float
    """Those with motion, in a cycle."""
    period_s: float
    """From one cycle to the next."""
    likeness: float
    """The usual similarity of a cycle with it."""

    @cached_property
    def area(self) -> np.ndarray:
        """(node): the mover's pixels in a cycle."""
        return self.steps[:, AREA].sum(axis=0) * self.focus

    @cached_property
    def halo(self) -> np.ndarray:
        return self.lattice.halo(self.area)

    @cached_property
    def box(self) -> Box:
        return self.lattice.box(self.area)

    @cached_property
    def states(self) -> tuple[np.ndarray, np.ndarray]:
        """(state, feature), each of length 1; and the mean that was taken off."""
        rows = np.empty((STATES + 1, FEATURES), f32)
        _states(self.steps.reshape(STATES, -1), self.focus, self.lattice.pools, rows)
        return rows[:STATES], rows[STATES]

    @cached_property
    def loops(self) -> int:
        """How many times its motion goes to and fro."""
        is_like = self.states[0] @ self.states[0].T > 0
        return round(np.count_nonzero(is_like > is_like[_BEFORE]) / STATES)

    @property
    def has_movements(self) -> bool:
        """Whether its states are too coarse to tell when one of its movements is missing."""
        return self.loops >= tuned.MOVEMENTS and self.frames >= tuned.MOVEMENT_FRAMES

    @cached_property
    def turn(self) -> int:
        """The state with which its way back begins; or 0, unless it goes out once and returns."""
        flow = (self.steps[:, :LIGHT] * self.focus).reshape(STATES, 2, -1) @ self.lattice.pools
        away = np.linalg.norm(flow.reshape(STATES, -1).cumsum(axis=0), axis=1)
        turn = int(away.argmax()) + 1
        is_stroke = self.loops == 1 and 2 * away[-1] < away.max() and self.frames >= tuned.STROKE_FRAMES
        return turn if is_stroke and 4 <= turn <= STATES - 4 else 0

    def shares_place(self, other: "Template") -> bool:
        return any(2 * a.area @ b.halo > a.area.sum() for a, b in ((self, other), (other, self)))

    def in_step_with(self, states: np.ndarray) -> "Template":
        """Turned by a state either way, if it then matches these better."""
        fits = [np.vdot(np.roll(self.states[0], -shift, 0), states) for shift in (0, 1, -1)]
        return self.beginning_at(shift) if (shift := (0, 1, -1)[np.argmax(fits)]) else self

    def beginning_at(self, state: int) -> "Template":
        return replace(self, steps=np.roll(self.steps, -state, 0), seconds=np.roll(self.seconds, -state))


def cut(history: History, first: float, last: float, focus: np.ndarray) -> np.ndarray:
    """The positions that divide this stretch into states of equal motion."""
    positions, moved = first + (last - first) * _HALVES, np.zeros(len(_HALVES))
    (history.motion(positions)[:, AREA] @ focus + 1e-3).cumsum(out=moved[1:])
    return np.interp(moved[-1] * _HALVES[::2], moved, positions)


def seed(history: History, first: float, last: float, focus: np.ndarray) -> Template:
    """A template of just this stretch."""
    edges = cut(history, first, last, focus)
    steps, times = history.motion(edges), history.seconds(edges)
    seconds = times[1:] - times[:-1]
    return Template(
        history.lattice,
        steps,
        focus,
        seconds,
        sorted(seconds.tolist())[STATES // 2] + 1e-4,
        last - first,
        times[-1] - times[0],
        tuned.SEED_LIKENESS,
    )


def features(template: Template, steps: np.ndarray) -> np.ndarray:
    """From (step, channel, node) to (step, feature), as that template sees them."""
    rows = np.empty((len(steps), FEATURES), f32)
    _features(steps.reshape(len(steps), -1), template.focus, template.lattice.pools, template.states[1], rows)
    return rows


@helper
def pool(motion: np.ndarray, focus: np.ndarray, pools: np.ndarray, out: np.ndarray) -> float:
    """Sums a row of motion into the pools, and returns the pixels that moved in the focus."""
    nodes, moved = len(focus), f32(0)
    for i in range(FEATURES):
        out[i] = 0
    for node in range(nodes):
        weight = focus[node]
        if weight * motion[AREA * nodes + node] > 0:
            right, down = weight * motion[node], weight * motion[nodes + node]
            light, area = weight * motion[LIGHT * nodes + node], weight * motion[AREA * nodes + node]
            moved += area
            for i in range(POOLS):
                share = pools[node, i]
                out[i] += right * share
                out[POOLS + i] += down * share
                out[LIGHT * POOLS + i] += light * share
                out[AREA * POOLS + i] += area * share
    return moved


@helper
def scale(pooled: np.ndarray) -> None:
    """Turns pooled motion into features, in place. Flow or light that nearly cancels is left short."""
    area = f32(0)
    for first, channels, weight in (AREA, 1, tuned.AREA_WEIGHT), (LIGHT, 1, tuned.LIGHT_WEIGHT), (0, 2, 1.0):
        part, energy = pooled[first * POOLS : (first + channels) * POOLS], f32(0)
        for j in range(len(part)):
            energy += part[j] * part[j]
        gain = f32(weight / (np.sqrt(energy) + tuned.CANCELLED * area + 1e-6))
        area = np.sqrt(energy) if first == AREA else area
        for j in range(len(part)):
            part[j] *= gain


@helper
def centre(row: np.ndarray, mean: np.ndarray) -> None:
    """Takes the mean off these features, and gives them a length of 1."""
    for i in range(FEATURES):
        row[i] -= mean[i]
    gain = f32(1 / (np.sqrt(dot(row, row)) + 1e-6))
    for i in range(FEATURES):
        row[i] *= gain


@frame_kernel
def _features(
    steps: np.ndarray, focus: np.ndarray, pools: np.ndarray, mean: np.ndarray, rows: np.ndarray
) -> None:
    for k in range(len(steps)):
        row = span(rows, k, 0, FEATURES)
        pool(span(steps, k, 0, steps.shape[1]), focus, pools, row)
        scale(row)
        centre(row, mean)


@frame_kernel
def _states(steps: np.ndarray, focus: np.ndarray, pools: np.ndarray, rows: np.ndarray) -> None:
    mean = span(rows, STATES, 0, FEATURES)
    for k in range(STATES):
        row = span(rows, k, 0, FEATURES)
        pool(span(steps, k, 0, steps.shape[1]), focus, pools, row)
        scale(row)
        for i in range(FEATURES):
            mean[i] = (mean[i] if k else f32(0)) + row[i] * f32(1 / STATES)
    for k in range(STATES):
        centre(span(rows, k, 0, FEATURES), mean)
