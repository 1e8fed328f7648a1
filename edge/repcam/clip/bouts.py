"""The bouts in a recorded trace, found by the very tracker that runs live."""

from typing import NamedTuple

from repcam.bouts.bout import Bout
from repcam.bouts.tracker import Tracker
from repcam.events import Start
from repcam.motion.trace import Trace
from repcam.recognition.model import Window

_WINDOW_EVERY_S = 1.0


class FoundBout(NamedTuple):
    start_s: float
    end_s: float
    cycles: int
    cadence_hz: float | None
    rest_s: float
    """The longest, if the bout is of single strokes; else 0."""
    sureness: float
    """How alike its cycles were, from 0 to 1."""
    windows: list[Window]
    """What `run` would classify along the way."""


def find_bouts(trace: Trace, rest_s: float = 0.0) -> list[FoundBout]:
    """With `rest_s`, single strokes up to that far apart make a bout too."""
    tracker = None
    seen: list[tuple[Bout, list[Window]]] = []
    for sample in trace.samples():
        tracker = tracker or Tracker(sample, rest_s=rest_s)
        if any(isinstance(event, Start) for event in tracker.feed(sample)) and tracker.bout:
            seen.append((tracker.bout, []))
        if tracker.bout and (not (windows := seen[-1][1]) or sample.t >= windows[-1].end_s + _WINDOW_EVERY_S):
            window = tracker.window()
            if window and (not windows or window.end_s > windows[-1].end_s + _WINDOW_EVERY_S / 2):
                windows.append(window)
    if tracker:
        tracker.finish("ended")
    return [
        FoundBout(
            bout.start_s,
            bout.end_s,
            bout.tally.cycles,
            bout.tally.cadence_hz,
            bout.tally.rest_s,
            bout.tally.sureness,
            windows,
        )
        for bout, windows in seen
    ]
