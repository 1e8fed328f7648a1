"""Records one take. It ends by itself, since the worker's hands are busy."""

import threading
import time
from collections.abc import Callable, Iterator

import numpy as np

from repcam.journal.history.recorder import SILENT_S
from repcam.motion.trace import Trace
from repcam.training.rhythms import MARGIN_S, Rhythm, longest_rhythm
from repcam.web.refusal import RefusalError
from repcam.web.traces.tape import Tape, join

CYCLES, FEWEST_CYCLES, LONGEST_S = 10, 6, 180.0
_MOST_BYTES = 6 << 20
_LOOK_EVERY_S = 0.5
_LONGEST_GAP_S = 1.0  # between two frames
_LOST = "The camera's picture broke off during the take. Look at the Live screen, and record it again."
_ENDED_CYCLES = 3  # of standing still


def record_take(
    tape: Callable[[], Tape], enough: threading.Event, progress: Callable[[int], None]
) -> tuple[Trace, int]:
    """Its trace and its number of cycles. `enough` ends it early. Raises if the take is no good."""
    trace: Trace | None = None
    rhythm: Rhythm | None = None
    for trace in recording(tape, enough, LONGEST_S):
        rhythm = longest_rhythm(trace)
        progress(rhythm.cycles if rhythm else 0)
        if rhythm and _is_over(rhythm, float(trace.times[-1])):
            break
    return _judged(trace, rhythm)


def recording(tape: Callable[[], Tape], enough: threading.Event, longest_s: float) -> Iterator[Trace]:
    """All so far, about twice a second, until there is `enough` or it is full."""
    trace: Trace | None = None
    read_s, began_at, rest_s = tape().end_s, time.monotonic(), _LOOK_EVERY_S
    seen_at = began_at
    while time.monotonic() - began_at < longest_s:
        stopped, looked_at = enough.wait(rest_s), time.monotonic()
        if not (piece := tape().cut(read_s)):
            if looked_at - seen_at > SILENT_S:
                raise RefusalError(_LOST)
        else:
            is_broken = trace and (piece.times[0] != read_s or piece.grid != trace.grid)
            if is_broken or np.diff(piece.times).max() > _LONGEST_GAP_S:
                raise RefusalError(_LOST)
            seen_at = looked_at
            trace = join([trace, piece]) if trace else piece
            read_s = float(trace.times[-1])
            yield trace
        if stopped or (trace and trace.cells.nbytes > _MOST_BYTES):
            break
        rest_s = max(_LOOK_EVERY_S, 4 * (time.monotonic() - looked_at))  # a fifth of a core at most


def _is_over(rhythm: Rhythm, now_s: float) -> bool:
    ended = now_s - rhythm.end_s > max(_ENDED_CYCLES * rhythm.cycle_s, MARGIN_S)
    return rhythm.cycles >= (FEWEST_CYCLES if ended else CYCLES)


def with_motion(trace: Trace | None) -> Trace:
    if trace is None:
        raise RefusalError("The camera saw nothing during the take. Look at the Live screen.")
    if len(trace.cells) < len(trace.moments):
        raise RefusalError("Next to nothing moved in this zone. Work inside it, nearer or in more light.")
    return trace


def _judged(recorded: Trace | None, rhythm: Rhythm | None) -> tuple[Trace, int]:
    trace = with_motion(recorded)
    if rhythm is None:
        raise RefusalError(f"Something moved, but no rhythm was found. Work for {CYCLES} cycles in a row.")
    if rhythm.cycles < FEWEST_CYCLES:
        raise RefusalError(f"Only {rhythm.cycles} cycles were seen. Work for {CYCLES} in a row.")
    return trace.between(rhythm.start_s - MARGIN_S, rhythm.end_s + MARGIN_S), rhythm.cycles
