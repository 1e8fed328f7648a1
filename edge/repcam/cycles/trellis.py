"""The paths through one template's states, and what each move costs.

A sample that moves on to the next state gains its similarity with that state, less the template's
`threshold`. Staying in a state, or skipping one, costs a little, and so does turning back early in a stroke
that goes out and returns, once work is under way. A cycle is a *pass* through all states.
Between passes a path is `warm`, where the next is cheap to enter, or `cold`, where it is dear. Other motion
cools it, and a long rest makes it cold. Scores are weighed by the pixels that moved, so that templates of
any size can compete.
"""

from typing import Any

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.template import FEATURES, STATES
from repcam.kernels import helper

KEPT = 256
"""A template's last samples; sample i is in row `i % KEPT`. No pass has more."""
_NEXT, _STAY, _SKIP, _TURN = range(4)

SLOT = np.dtype(
    [
        ("states", "f4", (STATES, FEATURES)),
        ("mean", "f4", FEATURES),
        ("pending", "f4", FEATURES),  # pooled motion since the last sample
        ("similarities", "f4", (KEPT, STATES)),
        ("moves", "i1", (KEPT, STATES)),
        ("mirrors", "i8", STATES),  # the state on the way out that may turn back into each, or -1
        ("positions", "f8", KEPT),  # at which each sample ended
        ("times", "f8", KEPT),
        ("are_first", "i8", KEPT),  # of a pass that begins with each sample
        ("colds", "f8", KEPT),  # the score from which it set out, if it paid for a cold start
        ("befores", "i8", KEPT),  # the pass before it
        ("scores", "f8", STATES),
        ("olds", "f8", (2, STATES)),  # the scores and begins before this sample
        ("begins", "f8", STATES),  # the position at which the best path into each state entered
        *(
            (name, "f8")
            for name in ("step", "step_s", "least_s", "likeness", "threshold", "first", "tolerance", "warm_s")
        ),
        *((name, "f8") for name in ("pause_s", "moved", "refund", "warm", "claim")),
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
        *(
            (name, "i8")
            for name in ("is_first", "is_held", "has_turned", "number", "before", "slot", "sample")
        ),
    ]
)
Record = Any


@helper
def row_of(number: int, passes: np.ndarray) -> int:
    """Where a pass is kept, until a later one takes its place. The last row is scratch."""
    return number % (len(passes) - 1)


@helper
def advance(slot: Record, lane: Record) -> None:
    row, cycle = slot.samples % KEPT, STATES * slot.step
    rest_s = slot.times[row] - slot.times[(row - 1) % KEPT]
    if rest_s > slot.warm_s:  # to go on now is as dear as to begin
        slot.warm, dearer = -np.inf, (slot.first - tuned.AGAIN) * cycle
        for k in range(STATES):
            slot.scores[k] -= dearer
    if rest_s > min(slot.pause_s, slot.warm_s):  # the bout is over, so any pass would be the first of another
        slot.has_counted = False
        for i in range(KEPT):
            slot.are_first[i] = True
    cold, warm = lane.cold - slot.first * cycle, slot.warm - tuned.AGAIN * cycle
    slot.has_counted = slot.has_counted and warm >= cold
    slot.are_first[row] = not slot.has_counted
    slot.befores[row] = lane.cold_pass if cold > warm else slot.warm_pass
    before, slot.colds[row] = max(cold, warm), lane.cold if cold > warm else np.inf
    below, began, began_below = -np.inf, slot.positions[(row - 1) % KEPT], 0.0
    set_out = warm if slot.has_counted else np.inf  # only a path that has gained since then may turn
    for k in range(STATES):
        gain = slot.similarities[row, k] - slot.threshold
        warped = (tuned.WARPED * min(gain, 0) - tuned.WARP) * slot.step
        best, move, begin = before + gain * slot.step, _NEXT, began
        if slot.scores[k] + warped > best:
            best, move, begin = slot.scores[k] + warped, _STAY, slot.begins[k]
        if below + warped > best:
            best, move, begin = below + warped, _SKIP, began_below
        slot.olds[0, k], slot.olds[1, k], out = slot.scores[k], slot.begins[k], slot.mirrors[k]
        turned = slot.olds[0, out] + (gain - tuned.TURN) * slot.step
        if out >= 0 and slot.olds[0, out] > set_out and turned > best:
            best, move, begin = turned, _TURN, slot.olds[1, out]
        before, below, slot.scores[k], slot.moves[row, k] = slot.scores[k], best, best, move
        began, began_below, slot.begins[k] = slot.begins[k], begin, begin
    slot.warm -= tuned.COOL * slot.step


@helper
def end_pass(slot: Record, j: int, lane: Record, passes: np.ndarray) -> None:
    """Notes the pass that ends with this sample, if a path may go on from it."""
    score, cycle = slot.scores[STATES - 1], STATES * slot.step
    least, refund = max(slot.warm, lane.cold - slot.first * cycle), slot.refund * cycle
    if score + refund <= least:
        return
    number = slot.samples * (len(passes) // KEPT) + j
    new = passes[row_of(number, passes)]
    new.number = 0
    if not trace_back(slot, STATES - 1, new):
        return
    if new.has_turned and not _keeps_the_beat(slot, new, passes[row_of(new.before, passes)]):
        if new.whole < 0.5:
            return
        new.has_turned = False  # with most of the states, it is weighed like any other pass
    # An unusual pass may be a passer-by, another job, or the work being put away. It only keeps its path
    # alive, and so counts if a usual one follows, or one of its own pace and size. Within a bout, pace is
    # free, and a pass may leave out what the last did.
    size, pace = abs(np.log(new.size)), abs(new.pace + np.log(new.size / slot.step_s))
    skipped, last = 1 - new.whole, passes[row_of(new.before, passes)]
    if new.before and new.cold == np.inf:
        size = min(size, abs(np.log(new.size / last.size)))
        pace = min(pace, abs(new.pace - last.pace + np.log(new.size / last.size)))
    if new.has_turned and not new.is_first:
        size = skipped = 0.0
    elif not new.is_first:
        skipped, pace = min(skipped, last.whole - new.whole), 0.0
    size, pace = max(size, skipped), 0.7 * pace
    shape = 2 * max(min(slot.likeness, tuned.EXACT) - new.similarity, 0)
    unlike = np.sqrt(size * size + pace * pace + shape * shape)
    # One that was held until a rest is dropped, though its path may have lived on through it. If it was
    # plainly the work, at another pace or size, only a very long rest does that.
    for _ in range(KEPT):
        waits = tuned.FORGOTTEN if last.similarity > tuned.SURE * slot.likeness else tuned.WARM_CYCLES
        if not (last.is_held and last.number == new.before != 0 and _rest_between(slot, last, new) > waits):
            break
        new.before = last.before
        last = passes[row_of(new.before, passes)]
    new.is_held = unlike > slot.tolerance + (1 - new.is_first) * tuned.PARTLY
    if new.is_held:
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
def _rest_between(slot: Record, last: Record, new: Record) -> float:
    """The longest, in cycles. A standstill in the middle of either pass is none."""
    longest_s = 0.0
    for sample in range(slot.samples, max(slot.samples - KEPT + 1, 0), -1):
        row = sample % KEPT
        if slot.positions[row] <= last.edges[3 * STATES // 4]:
            break
        if slot.positions[row] < new.edges[STATES // 4]:
            longest_s = max(longest_s, slot.times[row] - slot.times[(sample - 1) % KEPT])
    return longest_s / slot.warm_s * tuned.WARM_CYCLES


@helper
def _keeps_the_beat(slot: Record, new: Record, last: Record) -> bool:
    """Whether a short stroke comes when a whole one is due, and is more than a jog or a bounce."""
    middle_t = slot.times[(slot.samples - int(new.size * STATES / 2)) % KEPT]
    before_t = slot.times[(last.sample - int(last.size * STATES / 2)) % KEPT]
    is_due = middle_t - before_t > tuned.DUE * slot.warm_s / tuned.WARM_CYCLES
    return (
        is_due and new.whole > tuned.SHORTEST and new.size * np.exp(new.pace) > tuned.QUICKEST * slot.step_s
    )


@helper
def trace_back(slot: Record, state: int, out: Record) -> bool:
    """Describes the best path into this state from where it entered, unless that is forgotten."""
    sample, similarity, whole, seconds = slot.samples, 0.0, 0, 1.0
    out.edges[state + 1], out.has_turned = slot.positions[sample % KEPT], False
    while state >= 0:
        if sample <= max(slot.samples - KEPT + 1, 0):
            return False
        row, before = sample % KEPT, (sample - 1) % KEPT
        move = slot.moves[row, state]
        if move == _SKIP:
            out.edges[state] = (slot.positions[before] + out.edges[state + 1]) / 2
        else:
            out.edges[state] = slot.positions[before]
            similarity, whole = similarity + slot.similarities[row, state], whole + (move != _STAY)
            seconds *= min(max((slot.times[row] - slot.times[before]) / slot.step_s, 0.02), 8)
        earlier = slot.mirrors[state] if move == _TURN else state - (move != _STAY)
        for k in range(earlier + 1, state):
            out.edges[k], out.has_turned = out.edges[state], True
        sample, state = sample - (move != _SKIP), earlier
    samples, row = slot.samples - sample, (sample + 1) % KEPT
    out.before, out.is_first, out.cold = slot.befores[row], slot.are_first[row], slot.colds[row]
    out.similarity, out.size, out.whole = similarity / samples, samples / STATES, whole / STATES
    out.pace = np.log(seconds) / samples + np.log(slot.step_s)
    return True


@helper
def prune(slot: Record, passes: np.ndarray, position: float) -> None:
    """Drops the paths that claim motion from before this position, which another template has counted."""
    for k in range(STATES):
        slot.scores[k] = slot.scores[k] if slot.begins[k] >= position else -np.inf
    if passes[row_of(slot.warm_pass, passes)].edges[0] < position:
        slot.warm = -np.inf
