"""Makes a script of work that no one has shown."""

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import History
from repcam.cycles.steps.alignment import GAP, align
from repcam.cycles.steps.script import MOST_STATES, Script, gauge_for
from repcam.cycles.steps.slices import Slicer

_LEAST_STATES = 12


def script_of_work(history: History, focus: np.ndarray, edges: np.ndarray, then: np.ndarray) -> Script | None:
    """From the first of two passes in a row. It begins after the longest rest near the pass's beginning, and
    ends where the motion that followed that rest comes again."""
    gauge, frames = gauge_for(history, edges[0], edges[-1], focus), float(np.ptp(edges))
    since = max(edges[0] - frames / 3, history.earliest(frames))
    slicer = Slicer(history, gauge, since, 4 * MOST_STATES)
    slicer.read(-np.inf, then[-1])
    _, slices, rows = slicer.since(0)
    began, ended = slices["position"].searchsorted([edges[0], then[0]]).tolist()
    if (reach := (ended - began) // 4) < _LEAST_STATES / 4:
        return None
    rests_s = slices["began_t"] - np.append(history.seconds(np.array(since)), slices["ended_t"][:-1])
    near = max(began - reach, 0)
    first = near + int(rests_s[near : began + reach].argmax())
    draft, near = Script(gauge, rows[first : first + 4 * reach], 0), first + 2 * reach
    line = np.array([GAP, *range(2 * reach), GAP])
    # With less to gain, the path does not stretch over a like movement that comes before.
    similarities = draft.centred(rows[near : near + 7 * reach]) @ draft.states.T - np.float32(tuned.ASIDE / 2)
    path = align(similarities, line, np.full(len(line) + 1, np.inf, np.float32), 1)
    last = near + int(np.argmax(path > 0))
    if path[-1] < reach or not _LEAST_STATES <= last - first <= MOST_STATES:
        return None
    return Script(gauge, rows[first:last].copy(), float(slices["moved"][first:last].sum()))
