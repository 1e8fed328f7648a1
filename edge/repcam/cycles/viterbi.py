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
from repcam.cycles.template import FEATURES, STATES, pool, scale
from repcam.jit.kernels import frame_kernel, helper
from repcam.motion.lanes import f32, span

KEPT = 128
"""A template's last samples; sample i is in row `i % KEPT`. No pass has more."""
_NEXT, _STAY, _SKIP = range(3)
_COLD, _WARM, _TRUSTED = range(3)  # how a pass was entered; trusted is warm, after a usual pass

SLOT = np.dtype(
    [
        ("states", "f4", (STATES, FEATURES)),
        ("mean", "f4", FEATURES),
        ("pending", "f4", FEATURES),  # pooled motion since the last sample
        ("similarities", "f4", (KEPT, STATES)),
        ("moves", "i1", (KEPT, STATES)),
        ("positions", "f8", KEPT),  # at which each sample ended
        ("times", "f8", KEPT),
        ("entry_scores", "f8", KEPT),  # of a pass that begins with each sample
        ("entries", "i8", KEPT),
        ("befores", "i8", KEPT),  # the pass before it
        ("scores", "f8", STATES),
        *(
            (name, "f8")
            for name in ("step", "step_s", "least_s", "likeness", "threshold", "first", "unusual", "warm_s")
        ),
        *((name, "f8") for name in ("moved", "warm")),
        *((name, "i8") for name in ("lane", "samples", "warm_pass", "was_usual")),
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
        ("pace", "f8"),  # the mean logarithm of its samples' seconds
        ("entry_score", "f8"),
        *((name, "i8") for name in ("entry", "number", "before", "slot", "sample")),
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

    Returns how many passes it put in `given`. `passes` is a ring, but for its last row, which is scratch.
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
            if lane.read < frame:  # while it catches up, it can afford a longer lag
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
    energy = f32(1e-12)
    for i in range(FEATURES):
        sample[i] -= slot.mean[i]
        energy += sample[i] * sample[i]
    gain = 1 / np.sqrt(energy)
    for k in range(STATES):
        product = f32(0)
        for i in range(FEATURES):
            product += sample[i] * slot.states[k, i]
        slot.similarities[slot.samples % KEPT, k] = product * gain


@helper
def _advance(slot: Record, lane: Record) -> None:
    row, cycle = slot.samples % KEPT, STATES * slot.step
    if slot.times[row] > slot.times[(row - 1) % KEPT] + slot.warm_s:  # to go on now is as dear as to begin
        slot.warm, dearer = -np.inf, (slot.first - tuned.AGAIN) * cycle
        for k in range(STATES):
            slot.scores[k] -= dearer
        for i in range(KEPT):
            slot.entries[i], slot.entry_scores[i] = _COLD, slot.entry_scores[i] - dearer
    cold, warm = lane.cold - slot.first * cycle, slot.warm - tuned.AGAIN * cycle
    slot.entries[row], slot.befores[row] = (
        (_COLD, lane.cold_pass) if cold > warm else (_WARM + slot.was_usual, slot.warm_pass)
    )
    slot.entry_scores[row] = before = max(cold, warm)
    below = -np.inf
    for k in range(STATES):
        gain = slot.similarities[row, k] - slot.threshold
        warped = (tuned.WARPED * min(gain, 0) - tuned.WARP) * slot.step
        best, move = before + gain * slot.step, _NEXT
        if slot.scores[k] + warped > best:
            best, move = slot.scores[k] + warped, _STAY
        if below + warped > best:
            best, move = below + warped, _SKIP
        before, below, slot.scores[k], slot.moves[row, k] = slot.scores[k], best, best, move
    slot.warm -= tuned.COOL * slot.step


@helper
def _end_pass(slot: Record, j: int, lane: Record, passes: np.ndarray) -> None:
    """Notes the pass that ends with this sample, if a path may go on from it."""
    score, cycle, newest = slot.scores[STATES - 1], STATES * slot.step, passes[-1].number
    least = max(slot.warm, lane.cold - slot.first * cycle)
    if score <= least:
        return
    new = passes[(newest + 1) % (len(passes) - 1)]
    new.number = 0
    if not _trace_back(slot, STATES - 1, new):
        return
    # An unusual pass may be another job's. Unless it follows a usual one, it only keeps its path alive, and
    # so counts only if usual ones follow it. Otherwise the search gives that job a template of its own.
    unlike = 2 * min(new.similarity - slot.likeness, 0)
    longer, larger = new.pace + np.log(new.size / slot.step_s), np.log(new.size)
    cost = slot.unusual * (longer**2 + larger**2 + unlike**2) * cycle
    gain, alive = score - new.entry_score, (1.8 if new.entry == _COLD else 0.97) * tuned.AGAIN * cycle
    score -= 0 if new.entry == _TRUSTED else min(cost, max(gain - alive, 0))
    if score > least:
        passes[-1].number = new.number = slot.warm_pass = newest + 1
        new.slot, new.sample = j, slot.samples
        slot.warm, slot.was_usual = score, 2 * cost < gain and score > lane.cold
        if score > lane.cold:
            lane.cold, lane.cold_pass = score, new.number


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
    out.before, out.entry, out.entry_score = slot.befores[row], slot.entries[row], slot.entry_scores[row]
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
    best, rival, lane.busy_t = lane.cold, np.inf, -np.inf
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
        if oldest < 0 or rival < passes[oldest].edges[3 * STATES // 4]:
            break
        slot = slots[passes[oldest].slot]
        moved_t = slot.times[slot.samples % KEPT]
        if slot.samples - passes[oldest].sample < lag and t - moved_t < lag * slot.step_s:
            lane.busy_t = max(lane.busy_t, t)
            break
        lane.halfway, lane.counted = passes[oldest].edges[STATES // 2], passes[oldest].edges[STATES]
        given[count], count = passes[oldest], count + 1
    return count
