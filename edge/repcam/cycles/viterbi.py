"""The decoder's frame: Viterbi's algorithm over the states of every template, as in keyword spotting.

Each template takes a *sample* whenever one state's worth of motion has passed in its focus, and moves its
paths on by it (see `trellis`). Templates compete within a *lane*, which is one mover's. A pass is given out
once the best path has left it behind by a fixed lag.
"""

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import RING, deposit, locate, motion_between, time_at
from repcam.cycles.template import FEATURES, STATES, centre, pool, scale
from repcam.cycles.trellis import KEPT, Record, advance, end_pass, prune, row_of, trace_back
from repcam.kernels import frame_kernel, helper
from repcam.motion.lanes import dot, f32, span


@frame_kernel
def decode(
    cells: np.ndarray,
    since: float,
    t: float,
    frame: int,
    columns: int,
    totals: np.ndarray,
    times: np.ndarray,
    pools: np.ndarray,
    focuses: np.ndarray,
    work: np.ndarray,
    slots: np.ndarray,
    lanes: np.ndarray,
    passes: np.ndarray,
    given: np.ndarray,
) -> int:
    """Adds `cells`, if there are any, as position `frame`, and brings each lane up to `t`.

    Returns how many passes it put in `given`. `passes` has a row for each slot's kept samples, and one more.
    """
    if len(cells):
        deposit(cells, since, t, frame, columns, totals, times)
    count, motion, pooled = 0, span(work, 0, 0, totals.shape[1]), span(work, 1, 0, FEATURES)
    for number in range(len(lanes)):
        lane = lanes[number]
        while 0 <= lane.read < frame:
            first, level = lane.read, locate(lane.read, frame, len(times) // RING)[3]
            lane.read = (int(first) >> level) + 1 << level
            motion_between(totals, frame, first, lane.read, motion)
            for j in range(len(slots)):
                if slots[j].lane == number:
                    moved = pool(motion, span(focuses, j, 0, len(pools)), pools, pooled)
                    _read(slots[j], j, lane, passes, times, frame, first, moved, work)
            # While it catches up, it can afford a longer lag, and to look less often.
            if lane.read < frame and (int(lane.read) >> level) % 4 == 0:
                count = _give(slots, number, lane, passes, -np.inf, 2 * STATES, given, count)
        if lane.read >= 0:
            count = _give(slots, number, lane, passes, t, tuned.LAG, given, count)
    return count


@helper
def _read(
    slot: Record,
    j: int,
    lane: Record,
    passes: np.ndarray,
    times: np.ndarray,
    frame: int,
    first: float,
    moved: float,
    work: np.ndarray,
) -> None:
    """Shares the pooled motion in `work`, from `first` to `lane.read`, among one template's samples."""
    pooled, sample = span(work, 1, 0, FEATURES), span(work, 2, 0, FEATURES)
    states, done, is_repeat = min(moved / slot.step, tuned.LEAP * STATES), 0.0, False
    if states * slot.least_s > time_at(times, frame, lane.read) - time_at(times, frame, first):
        slot.warm -= tuned.COOL * slot.step  # far more has moved than the work can move, and may hide it
        return
    while True:
        part = min(states - done, 1 - slot.moved)
        gain = f32(part * slot.step / (moved + 1e-6))
        for i in range(FEATURES):
            slot.pending[i] += gain * pooled[i]
        done, slot.moved = done + part, slot.moved + part
        if not slot.moved > 1 - 1e-9:
            return
        for i in range(FEATURES):
            sample[i], slot.pending[i] = slot.pending[i], 0
        slot.samples, slot.moved = slot.samples + 1, 0
        row = slot.samples % KEPT
        slot.positions[row] = min(first + (lane.read - first) * done / states, lane.read)
        slot.times[row] = time_at(times, frame, slot.positions[row])
        if is_repeat:  # a quick mover's frame holds several samples that are the same
            for k in range(STATES):
                slot.similarities[row, k] = slot.similarities[(row - 1) % KEPT, k]
        else:
            _compare(slot, sample)
        is_repeat = part == 1
        advance(slot, lane)
        end_pass(slot, j, lane, passes)


@helper
def _compare(slot: Record, sample: np.ndarray) -> None:
    scale(sample)
    centre(sample, slot.mean)
    for k in range(STATES):
        slot.similarities[slot.samples % KEPT, k] = dot(sample, span(slot.states, k, 0, FEATURES))


@helper
def _give(
    slots: np.ndarray,
    number: int,
    lane: Record,
    passes: np.ndarray,
    t: float,
    lag: int,
    given: np.ndarray,
    count: int,
) -> int:
    """Adds to `given` the passes on the best path that the lag has left behind. Returns the new count."""
    best, rival, longer, lane.busy_t = lane.cold, np.inf, np.inf, -np.inf
    last = slots[passes[row_of(lane.cold_pass, passes)].slot]
    for j in range(len(slots)):
        slot = slots[j]
        if slot.lane == number:
            state, moved_t = 0, slot.times[slot.samples % KEPT]
            for k in range(STATES):
                state = k if slot.scores[k] > slot.scores[state] else state
            is_under_way = slot.scores[state] > lane.cold - tuned.AGAIN * STATES * slot.step
            lane.busy_t = max(lane.busy_t, moved_t if is_under_way else -np.inf)
            lane.stirred_t = max(lane.stirred_t, moved_t)
            # A pass under way may yet replace those that it overlaps, but less so the longer it rests.
            score = slot.scores[state] - tuned.WARP * slot.step * max(t - moved_t, 0) / slot.step_s
            if score > best and trace_back(slot, state, passes[-1]):
                best, rival = score, passes[-1].edges[min(STATES // 4, state + 1)]
            # A cycle of several steps claims the motion for which it is, but for its start, about as good.
            allowed = (slot.first + tuned.AGAIN / 2) * STATES * slot.step
            least = lane.cold + slot.scores[state] - score - allowed
            slot.claim = np.inf
            for k in range(STATES if slot.has_steps else 0):
                slot.claim = min(slot.claim, slot.begins[k]) if slot.scores[k] > least else slot.claim
            longer = min(longer, slot.claim if slot.step > 1.5 * last.step else np.inf)
    while count < len(given):
        oldest, one = -1, lane.cold_pass
        while one:
            row = row_of(one, passes)
            # The best path may have changed since the last was given out, but no motion is counted twice.
            is_new = (
                passes[row].edges[1] >= lane.halfway and passes[row].edges[STATES // 2 - 2] >= lane.counted
            )
            if passes[row].number != one or not is_new:
                break
            oldest, one = row, passes[row].before
        if oldest < 0 or min(rival, longer) < passes[oldest].edges[3 * STATES // 4]:
            break
        slot = slots[passes[oldest].slot]
        moved_t = slot.times[slot.samples % KEPT]
        if slot.samples - passes[oldest].sample < lag and t - moved_t < lag * slot.step_s:
            lane.busy_t = max(lane.busy_t, t)
            break
        lane.halfway, lane.counted = passes[oldest].edges[STATES // 2], passes[oldest].edges[STATES]
        given[count], count = passes[oldest], count + 1
        for j in range(len(slots)):
            if slots[j].lane == number and j != passes[oldest].slot:
                prune(slots[j], passes, passes[oldest].edges[3 * STATES // 4])
    return count
