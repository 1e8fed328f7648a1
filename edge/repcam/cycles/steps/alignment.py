"""Lays slices along a line of states, by dynamic time warping in which the path may also jump.

Each slice gains its similarity with its state. To stay in a state, or to pass over one, costs a little. A
jump costs more, and more the farther it goes: forward it leaves work out, and backward it does work again. A
*gap* is a state that takes any motion for a fixed gain, and costs nothing to stay in or to pass over.
"""

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.kernels import frame_kernel
from repcam.motion.lanes import f32

GAP = -1
Pin = tuple[int, int, int]
"""A slice, and the first place and the one after the last at which it may lie."""


def align(
    similarities: np.ndarray, line: np.ndarray, tolls: np.ndarray, starts: int, pin: Pin = (-1, 0, 0)
) -> np.ndarray:
    """The place in `line` of each slice. `similarities` is (slice, state), and `line` holds states and gaps.

    `tolls` is what a jump pays to cross the edge before each place, and after the last. The path sets out
    from one of the first `starts` places, and may end anywhere.
    """
    path, scores = np.empty(len(similarities), np.int64), np.full((3, len(line)), -1e9, f32)
    scores[0, :starts] = 0
    _align(similarities, line, tolls, np.array(pin), scores, np.empty((len(path), len(line)), np.int16), path)
    return path


@frame_kernel
def _align(
    similarities: np.ndarray,
    line: np.ndarray,
    tolls: np.ndarray,
    pin: np.ndarray,
    scores: np.ndarray,
    sources: np.ndarray,
    path: np.ndarray,
) -> None:
    places, far, warp = len(line), f32(tuned.FAR), f32(tuned.SLIDE)
    for i in range(len(path)):
        old, new, gains, source = scores[i % 2], scores[1 - i % 2], scores[2], sources[i]
        jump, origin = f32(-1e9), 0
        for k in range(places):
            gain = gains[k] = f32(tuned.ASIDE) if line[k] == GAP else similarities[i, line[k]]
            best, at = old[k] + (gain if line[k] == GAP else max(gain, f32(tuned.FIDGET)) - warp), k
            if k > 0 and old[k - 1] + gain > best:
                best, at = old[k - 1] + gain, k - 1
            over = old[k - 2] + gain - (f32(0) if line[k - 1] == GAP else warp)
            if k > 1 and over > best:
                best, at = over, k - 2
            jump -= far
            if jump + gain - tolls[k] > best:
                best, at = jump + gain - tolls[k], origin
            if old[k] - tolls[k + 1] > jump:
                jump, origin = old[k] - tolls[k + 1], k
            new[k], source[k] = best, at
        jump = f32(-1e9)
        for k in range(places - 1, -1, -1):
            jump -= far
            if jump + gains[k] - tolls[k] > new[k]:
                new[k], source[k] = jump + gains[k] - tolls[k], origin
            if old[k] - tolls[k + 1] > jump:
                jump, origin = old[k] - tolls[k + 1], k
            if i == pin[0] and not pin[1] <= k < pin[2]:
                new[k] = -1e9
    last, at = scores[len(path) % 2], 0
    for k in range(places):
        at = k if last[k] > last[at] else at
    for i in range(len(path) - 1, -1, -1):
        path[i], at = at, sources[i, at]
