"""Sets the daemon's events beside what was rendered."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from repcam_tools.scenes import Bout


class _Event(msgspec.Struct):
    activity: str
    t: float
    count: int = 0


class _Reported(NamedTuple):
    start: _Event
    stop: _Event


def compare(truth: Sequence[Bout], event_lines: Sequence[str]) -> Iterator[str]:
    """A row for each bout, true or reported, and a last line that counts the right ones."""
    events = [msgspec.json.decode(line, type=_Event) for line in event_lines]
    during: dict[Bout | None, list[_Reported]] = {bout: [] for bout in (*truth, None)}
    for reported in map(_Reported, events[::2], events[1::2]):
        during[_overlapped(truth, reported)].append(reported)
    yield "Rendered         from     to  cycles   Reported        start   stop  count"
    for bout, found in during.items():
        left = f"{bout.activity:14}{bout.start_s:7.1f}{bout.end_s:7.1f}{bout.cycles:8}" if bout else "nothing"
        if bout and not found:
            yield f"{left}   missed"
        for start, stop in found:
            yield f"{left:36}   {start.activity:14}{start.t:7.1f}{stop.t:7.1f}{stop.count:7}"
            left = ""
    named = [bout for bout in truth if [start.activity for start, _ in during[bout]] == [bout.activity]]
    counted = sum(abs(during[bout][0].stop.count - bout.cycles) <= 1 for bout in named)
    yield (
        f"\n{len(named)} of {len(truth)} bouts had one start with the right name.\n"
        f"Of those, {counted} were counted to within one cycle.\n"
        f"Starts while no work was done: {len(during[None])}."
    )


def _overlapped(truth: Sequence[Bout], reported: _Reported) -> Bout | None:
    def shared_s(bout: Bout) -> float:
        return min(bout.end_s, reported.stop.t) - max(bout.start_s, reported.start.t)

    return max((bout for bout in truth if shared_s(bout) > 0), key=shared_s, default=None)
