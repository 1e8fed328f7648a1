"""The decoder's kernels: Viterbi's algorithm over the states of every template, as in keyword spotting.

Each template takes a *sample* whenever one state's worth of motion has passed in its focus. A sample that
moves on to the next state gains its similarity with that state, less the template's `threshold`. Staying in
a state, or skipping one, costs a little. A cycle is a *pass* through all states. Between passes a path is
`warm`, where the next is cheap to enter, or `cold`, where it is dear. Other motion cools it, and a long rest
makes it cold. Scores are weighed by the pixels that moved, so that templates of any size can compete.

Templates compete within a *lane*, which is one mover's. A pass is given out once the best path has left it
behind by a fixed lag.
"""

from typing import Any

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.history import RING, deposit, locate, motion_between, time_at
from repcam.cycles.template import FEATURES, STATES, centre, pool, scale
from repcam.jit.kernels import frame_kernel, helper
from repcam.motion.lanes import dot, f32, span

KEPT = 256
"""A template's last samples; sample i is in row `i % KEPT`. No pass has more."""
_NEXT, _STAY, _SKIP = range(3)

SLOT = np.dtype(
    [
        ("states", "f4", (STATES, FEATURES)),
        ("mean", "f4", FEATURES),
        ("pending", "f4", FEATURES),  # pooled motion since the last sample
        ("similarities", "f4", (KEPT, STATES)),
        ("moves", "i1", (KEPT, STATES)),
        ("positions", "f8", KEPT),  # at which each sample ended
        ("times", "f8", KEPT),
        ("are_first", "i8", KEPT),  # of a pass that begins with each sample
        ("colds", "f8", KEPT),  # the score from which it set out, if it paid for a cold start
        ("befores", "i8", KEPT),  # the pass before it
        ("scores", "f8", STATES),
        ("begins", "f8", STATES),  # the position at which the best path into each state entered
        *(
            (name, "f8")
            for name in ("step", "step_s", "least_s", "likeness", "threshold", "first", "tolerance", "warm_s")
        ),
        *((name, "f8") for name in ("moved", "refund", "warm", "claim")),
        *((name, "i8") for name in ("lane", "samples", "warm_pass", "has_counted", "has_steps")),
    ]
)
LANE = np.dtype(
    [
        *((name, "f8") for name in ("read", "halfway", "counted", "cold", "busy_t", "stirred_t")),
        ("cold_pass", "i8"),
    ]
)
PASS = np.dtype(
    [
        ("edges", "f8", STATES + 1),  # the positions at which each state began, and the last ended
        ("similarity", "f8"),
        ("size", "f8"),  # its samples, against the states
        ("whole", "f8"),  # the share of the states that it did not skip
        ("cold", "f8"),
        ("pace", "f8"),  # the mean logarithm of its samples' seconds
        *((name, "i8") for name in ("is_first", "number", "before", "slot", "sample")),
    ]
)
Record = Any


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

    Returns how many passes it put in `given`. `passes` has a row for each slot's kept samples, then scratch.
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
            if (
                lane.read < frame and int(lane.read) >> level & 3 == 0
            ):  # while it catches up, it can afford a longer lag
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
        _advance(slot, lane)
        _end_pass(slot, j, lane, passes)


@helper
def _compare(slot: Record, sample: np.ndarray) -> None:
    scale(sample)
    centre(sample, slot.mean)
    for k in range(STATES):
        slot.similarities[slot.samples % KEPT, k] = dot(sample, span(slot.states, k, 0, FEATURES))


@helper
def _advance(slot: Record, lane: Record) -> None:
    row, cycle = slot.samples % KEPT, STATES * slot.step
    if slot.times[row] > slot.times[(row - 1) % KEPT] + slot.warm_s:  # to go on now is as dear as to begin
        slot.warm, dearer = -np.inf, (slot.first - tuned.AGAIN) * cycle
        for k in range(STATES):
            slot.scores[k] -= dearer
        for i in range(KEPT):
            slot.are_first[i] = True
    cold, warm = lane.cold - slot.first * cycle, slot.warm - tuned.AGAIN * cycle
    slot.has_counted = slot.has_counted and warm >= cold
    slot.are_first[row] = not slot.has_counted
    slot.befores[row] = lane.cold_pass if cold > warm else slot.warm_pass
    before, slot.colds[row] = max(cold, warm), lane.cold if cold > warm else np.inf
    below, began, began_below = -np.inf, slot.positions[(row - 1) % KEPT], 0.0
    for k in range(STATES):
        gain = slot.similarities[row, k] - slot.threshold
        warped = (tuned.WARPED * min(gain, 0) - tuned.WARP) * slot.step
        best, move, begin = before + gain * slot.step, _NEXT, began
        if slot.scores[k] + warped > best:
            best, move, begin = slot.scores[k] + warped, _STAY, slot.begins[k]
        if below + warped > best:
            best, move, begin = below + warped, _SKIP, began_below
        before, below, slot.scores[k], slot.moves[row, k] = slot.scores[k], best, best, move
        began, began_below, slot.begins[k] = slot.begins[k], begin, begin
    slot.warm -= tuned.COOL * slot.step


@helper
def _end_pass(slot: Record, j: int, lane: Record, passes: np.ndarray) -> None:
    """Notes the pass that ends with this sample, if a path may go on from it."""
    score, cycle = slot.scores[STATES - 1], STATES * slot.step
    least, refund = max(slot.warm, lane.cold - slot.first * cycle), slot.refund * cycle
    if score + refund <= least:
        return
    number = slot.samples * (len(passes) // KEPT) + j
    new = passes[number % (len(passes) - 1)]
    new.number = 0
    if not _trace_back(slot, STATES - 1, new):
        return
    # An unusual pass may be a passer-by, another job, or the work being put away. It only keeps its path
    # alive, and so counts if a usual one follows. Within a bout, pace is free and its size may be the last's.
    size = max(abs(np.log(new.size)), 1 - new.whole)
    if new.is_first:
        size = max(size, 0.7 * abs(new.pace + np.log(new.size / slot.step_s)))
    else:
        last = passes[new.before % (len(passes) - 1)]
        size = min(size, max(abs(np.log(new.size / last.size)), last.whole - new.whole))
    unlike = max(size, 2 * (min(slot.likeness, tuned.EXACT) - new.similarity))
    if unlike > slot.tolerance + (1 - new.is_first) * tuned.PARTLY:
        score = min(score, lane.cold - tuned.WARP * slot.step)
    elif score > new.cold:  # a start costs more only to keep chance out, and must not favour short templates
        score += refund
    if score > least:
        new.number = slot.warm_pass = number
        new.slot, new.sample = j, slot.samples
        slot.warm = score
        if score > lane.cold:
            lane.cold, lane.cold_pass, slot.has_counted = score, new.number, True


@helper
def _trace_back(slot: Record, state: int, out: Record) -> bool:
    """Describes the best path into this state from where it entered, unless that is forgotten."""
    sample, similarity, whole, seconds = slot.samples, 0.0, 0, 1.0
    out.edges[state + 1] = slot.positions[sample % KEPT]
    while state >= 0:
        if sample <= max(slot.samples - KEPT + 1, 0):
            return False
        row, before = sample % KEPT, (sample - 1) % KEPT
        move = slot.moves[row, state]
        if move == _SKIP:
            out.edges[state] = (slot.positions[before] + out.edges[state + 1]) / 2
        else:
            out.edges[state] = slot.positions[before]
            similarity, whole = similarity + slot.similarities[row, state], whole + (move == _NEXT)
            seconds *= min(max((slot.times[row] - slot.times[before]) / slot.step_s, 0.02), 8)
        sample, state = sample - (move != _SKIP), state - (move != _STAY)
    samples, row = slot.samples - sample, (sample + 1) % KEPT
    out.before, out.is_first, out.cold = slot.befores[row], slot.are_first[row], slot.colds[row]
    out.similarity, out.size, out.whole = similarity / samples, samples / STATES, whole / STATES
    out.pace = np.log(seconds) / samples + np.log(slot.step_s)
    return True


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
    last = slots[passes[lane.cold_pass % (len(passes) - 1)].slot]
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
            if score > best and _trace_back(slot, state, passes[-1]):
                best, rival = score, passes[-1].edges[min(STATES // 4, state + 1)]
            # A cycle of several steps claims the motion for which it is, but for its start, about as good.
            least = (
                lane.cold + slot.scores[state] - score - (slot.first + tuned.AGAIN / 2) * STATES * slot.step
            )
            slot.claim = np.inf
            for k in range(STATES if slot.has_steps else 0):
                slot.claim = min(slot.claim, slot.begins[k]) if slot.scores[k] > least else slot.claim
            longer = min(longer, slot.claim if slot.step > 1.5 * last.step else np.inf)
    while count < len(given):
        oldest, one = -1, lane.cold_pass
        while one:
            row = one % (len(passes) - 1)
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
                _prune(slots[j], passes, passes[oldest].edges[3 * STATES // 4])
    return count


@helper
def _prune(slot: Record, passes: np.ndarray, position: float) -> None:
    """Drops the paths that claim motion from before this position, which another template has counted."""
    for k in range(STATES):
        slot.scores[k] = slot.scores[k] if slot.begins[k] >= position else -np.inf
    if passes[slot.warm_pass % (len(passes) - 1)].edges[0] < position:
        slot.warm = -np.inf
