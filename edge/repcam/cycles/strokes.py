"""Looks for a single stroke: out of rest, quickly there and back, as a press makes at no steady pace."""

import numpy as np

from repcam.cycles.history import AREA, CHANNELS, PIXEL, History, at
from repcam.cycles.period import Pattern
from repcam.jit.kernels import kernel
from repcam.motion.lanes import i32

_SWING_TICKS = (3, 5, 8, 13, 20)
_UNDONE = 0.6  # how nearly the swing back must undo the swing out, at a node
_LEAST_PIXELS = 20


def find_stroke(history: History, ticks: int) -> Pattern | None:
    """The clearest stroke that ended within the last `ticks`."""
    swings = np.zeros((2, history.totals.shape[1]), np.float32)
    focus = np.zeros(history.nodes, np.float32)
    length = _best_stroke(history.totals, history.tick, ticks, swings, focus)
    return Pattern(2.0 * length, swings, focus) if length else None


@kernel
def _best_stroke(totals: np.ndarray, tick: int, ticks: int, swings: np.ndarray, focus: np.ndarray) -> int:
    best, best_length, best_turn = float(_LEAST_PIXELS * PIXEL), 0, 0
    for length in _SWING_TICKS:
        for turn in range(tick - ticks - 2 * length, tick - 2 * length):
            score = _score(totals, turn, length, focus)
            if score > 1.1 * best or (score > best and length == best_length):
                best, best_length, best_turn = score, length, turn
    if best_length:
        _score(totals, best_turn, best_length, focus)
        for side in range(2):
            late, early = (
                at(totals, best_turn + side * best_length),
                at(totals, best_turn + (side - 1) * best_length),
            )
            for j in range(len(late)):
                swings[side, j] = i32(late[j] - early[j])
    return best_length


@kernel
def _score(totals: np.ndarray, turn: int, length: int, focus: np.ndarray) -> float:
    rested, began, turned = at(totals, turn - 3 * length), at(totals, turn - length), at(totals, turn)
    ended, later = at(totals, turn + length), at(totals, turn + 2 * length)
    score = 0.0
    for node in range(len(focus)):
        focus[node] = 0
        j = node * CHANNELS + AREA
        if 4 * (i32(began[j] - rested[j]) + i32(later[j] - ended[j])) >= i32(ended[j] - began[j]):
            continue
        undone, energy = 0.0, float(PIXEL * PIXEL)
        for j in range(node * CHANNELS, node * CHANNELS + AREA):
            out, back = float(i32(turned[j] - began[j])), float(i32(ended[j] - turned[j]))
            undone, energy = undone - 2 * out * back, energy + out * out + back * back
        if undone > _UNDONE * energy:
            focus[node] = 1
            score += np.sqrt(undone)
    return score
