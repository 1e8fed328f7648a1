"""One cycle of a mover, as a loop of equal steps.

The steps are of equal distance and not of equal time, so pace, holds and rests are no part of a template.
Distance is measured in a space of the mover's own: its nodes, each weighted by how well it has repeated, and
its image moments up to the second. In that space the loop has a length of 1.
"""

import copy

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.lattice import AREA, CHANNELS, DOWN, LIGHT, PIXEL, RIGHT, Lattice
from repcam.jit.kernels import frame_kernel, helper
from repcam.motion.lanes import f32, span

MOMENTS = 6
_GAINS = np.array([[1], [1], [tuned.LIGHT]], np.float32) / PIXEL
_MOMENT_GAINS = np.array([[1], [1], [tuned.LIGHT_MOMENTS]], np.float32) * tuned.MOMENTS / PIXEL


def find_focus(lattice: Lattice, agreement: np.ndarray) -> np.ndarray:
    """From 0 to 1: how well each node has repeated, against the best. `agreement` is as in a proposal."""
    shared, energy = agreement @ lattice.blur
    similarity = np.maximum(shared, 0) / (energy + (0.003 * energy.max() + 1))
    weights = shared * similarity * similarity
    best = max(float(similarity @ weights / (weights.sum() + 1e-9)), 0.2)
    return ((similarity / best - tuned.UNFOCUSED) / (tuned.FOCUSED - tuned.UNFOCUSED)).clip(0, 1)


class Template:
    def __init__(
        self, lattice: Lattice, steps: np.ndarray, focus: np.ndarray, phases: int, frames: float
    ) -> None:
        """`steps` are the rows of motion of one cycle of so many `frames`, at any spacing."""
        # What leaps from frame to frame lands on other nodes each time, but its moments repeat.
        smoothness = min(frames / tuned.SMOOTH_FRAMES, 1)
        focus = np.maximum(focus, np.minimum(lattice.blur @ focus * (2 - 2 * smoothness), 1))
        by_channel = steps.reshape(len(steps), CHANNELS, -1)
        net, gross = by_channel.sum(axis=0), np.empty((AREA, lattice.nodes), np.float32)
        gross[:LIGHT] = np.sqrt(np.square(by_channel[:, :LIGHT]).sum(axis=1)).sum(axis=0)
        gross[LIGHT] = abs(by_channel[:, LIGHT]).sum(axis=0)
        net[:LIGHT] = np.hypot(net[RIGHT], net[DOWN])
        one_way = abs(net[:AREA]) @ lattice.blur / (gross @ lattice.blur + 1e-3)
        returning = 1 - tuned.STEADY * one_way * one_way
        focus = focus * np.minimum(
            lattice.blur @ (net[AREA] * focus) / (tuned.AROUND * (net[AREA] * focus).max() + 1e-6), 1
        )
        strength = (gross[RIGHT] + tuned.LIGHT * gross[LIGHT]) * focus
        evened = focus * (strength / (strength.max() + 1e-6) + 0.1) ** -tuned.EVENING

        self.focus, self.phases = focus, phases
        self.area: np.ndarray = net[AREA] * focus / PIXEL
        """The mover's pixels in a cycle, at each node."""
        shares = np.sqrt(self.area)
        shares /= shares.sum() + 1e-9
        self.turning = float(one_way[RIGHT] @ shares)
        """From 0 for to and fro to 1 where the flow at a node never turns back."""
        self.gains: np.ndarray = _GAINS * returning
        moments = _monomials(lattice, shares) * (focus * float(evened @ shares / (focus @ shares + 1e-9)))
        weights = (self.gains * evened).ravel() * smoothness
        basis = ((_MOMENT_GAINS * (returning @ shares)[:, None])[:, None] * moments).reshape(
            -1, lattice.nodes
        )

        self.steps = np.zeros((phases, steps.shape[1]), np.float32)
        """(phase, row of motion)."""
        self.loop = np.empty((phases, len(weights) + len(basis)), np.float32)
        """The same in its own space."""
        length = _resample(steps, weights, basis, self.steps, self.loop)
        self.weights, self.basis = weights / length, basis / length
        self.products: np.ndarray = self.loop @ self.loop.T
        self.chords = np.zeros((phases // 2 + 3, phases), np.float32)
        """(steps, phase): the straight distance over so many steps up to that phase."""
        _measure_chords(self.products, self.chords)

    def amplified(self, gain: float) -> "Template":
        """The same loop, for motion that measures so many times too small."""
        other = copy.copy(self)
        other.weights, other.basis = self.weights * gain, self.basis * gain
        return other


def _monomials(lattice: Lattice, shares: np.ndarray) -> np.ndarray:
    """(moment, node), about the mover's centre, and each about as heavy as all its nodes together."""
    terms = np.ones((MOMENTS, lattice.nodes), np.float32)
    terms[1], terms[2] = lattice.x - shares @ lattice.x, lattice.y - shares @ lattice.y
    terms[1:3] /= np.sqrt(np.square(terms[1:3]).sum(axis=0) @ shares + 0.1)
    terms[3:5], terms[5] = terms[1] * terms[1:3], terms[2] * terms[2]
    terms[3:] -= (terms[3:] @ shares)[:, None]
    return terms * np.sqrt(shares @ shares / (np.square(terms) @ shares + 0.1))[:, None]


@helper
def embed(motion: np.ndarray, weights: np.ndarray, basis: np.ndarray, out: np.ndarray) -> float:
    """Puts a row of motion into a template's space, and returns its length there."""
    size, nodes, energy = len(weights), basis.shape[1], f32(0)
    for j in range(size):
        out[j] = motion[j] * weights[j]
        energy += out[j] * out[j]
    for moment in range(len(basis)):
        terms, first, total = span(basis, moment, 0, nodes), np.uint64(moment // MOMENTS * nodes), f32(0)
        for j in range(nodes):
            total += terms[j] * motion[first + np.uint64(j)]
        out[size + moment] = total
        energy += total * total
    return np.sqrt(energy)


@frame_kernel
def _resample(
    given: np.ndarray, weights: np.ndarray, basis: np.ndarray, steps: np.ndarray, loop: np.ndarray
) -> float:
    """Fills `steps` and `loop`, and returns the length by which the loop was divided."""
    (phases, size), width = steps.shape, loop.shape[1]
    length, begin, scratch = 1e-6, 0.0, span(loop, 0, 0, width)
    for i in range(len(given)):
        length += embed(span(given, i, 0, size), weights, basis, scratch)
    for i in range(len(given)):
        end = begin + embed(span(given, i, 0, size), weights, basis, scratch) * phases / length + 1e-9
        for k in range(int(begin), min(int(end) + 1, phases)):
            share = f32((min(end, k + 1) - max(begin, k)) / (end - begin))
            for j in range(size):
                steps[k, j] += share * given[i, j]
        begin = end
    length = 1e-6
    for k in range(phases):
        length += embed(span(steps, k, 0, size), weights, basis, span(loop, k, 0, width))
    whole, scale = span(loop, 0, 0, loop.size), f32(1 / length)
    for j in range(len(whole)):
        whole[j] *= scale
    return length


@frame_kernel
def _measure_chords(products: np.ndarray, chords: np.ndarray) -> None:
    phases = len(products)
    for k in range(phases):
        energy = 0.0
        for steps in range(1, len(chords)):
            first = k - steps + 1
            energy += products[first, first]
            for other in range(first + 1, k + 1):
                energy += 2 * products[first, other]
            chords[steps, k] = np.sqrt(max(energy, 0.0))
