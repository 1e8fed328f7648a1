"""Decides what is worth a message: an alarm, a fault that lasts, and the end of a shift."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from repcam.events import Alarm
from repcam.journal.shifts import DAY, Calendar, day_edges
from repcam.messages.tray import Contents, Message
from repcam.reports.words import lasting

LASTS_MS = 120_000
"""For how long a fault must be there to be told, and gone to be over."""
SETTLE_MS = 60_000
"""After a shift's end, for its last cycles to be recognised and saved."""
_MISSED = 3  # summaries that are made up for after a time off
_CAMERA = "camera"
_CAMERA_WORDS = {
    "starting": "the camera has not started",
    "lost": "the camera is lost",
    "dark": "the picture is dark",
    "covered": "the lens is covered",
    "moved": "the camera has been moved",
}
_RECOVERED = {"stopped": "runs again", "slow": "is back at its pace"}


def of_alarm(alarm: Alarm, now: int) -> Message | None:
    if alarm.state == "cleared":
        words = _RECOVERED.get(alarm.alarm) if alarm.reason == "recovered" else None
    elif alarm.alarm == "stopped":
        words = f"has stood for {lasting(alarm.measured_s)}"
    elif alarm.alarm == "slow":
        words = f"runs slow: {alarm.measured_s:.3g} s a cycle, over the limit of {alarm.limit_s:.3g} s"
    else:
        words = "has made an odd cycle"
    return Message("alarms", now, f"{alarm.zone} {words}") if words else None


def of_shifts(contents: Contents, calendar: Calendar, now: int, *, is_sure: bool = False) -> list[Message]:
    """With no shifts, each day has a summary. `is_sure` says that the clock is known to be right."""
    until = now - SETTLE_MS
    since = max(contents.summarised_until or until, until - 8 * DAY)
    if calendar.has_shifts:
        spans = [(f"Shift {one.name}", one.began, one.ended) for one in calendar.shifts(since, until)]
    else:
        spans = [("Day", *ends) for ends in pairwise(day_edges(since, until).tolist())]
    due = [Message("summaries", ended, name, began) for name, began, ended in spans if since < ended <= until]
    # A clock that was far ahead must not hold the summaries back.
    if due or not contents.summarised_until or (is_sure and contents.summarised_until > now + DAY):
        contents.summarised_until = until
    return due[-_MISSED:]


class Faults:
    def __init__(self) -> None:
        self._changed_at: dict[str, int] = {}  # when each came, or if it has been told, went

    def follow(
        self, told: dict[str, str], camera: str, faults: Sequence[str], now: int, *, is_planned: bool
    ) -> Iterator[str]:
        """`now` is on a clock that never steps. A fault is the same one while only its numbers change."""
        present = {re.sub(r"[0-9]+", "", fault): fault for fault in faults}
        if camera == "dark" and not is_planned:  # the lights are off for the night
            present |= {_CAMERA: told[_CAMERA]} if _CAMERA in told else {}
        elif camera != "ok":
            present[_CAMERA] = f"{_CAMERA_WORDS[camera]}, so nothing is counted"
        self._changed_at = {key: self._changed_at.get(key, now) for key in present.keys() ^ told.keys()}
        for key in [key for key, at in self._changed_at.items() if now - at >= LASTS_MS]:
            del self._changed_at[key]
            if key in present:
                told[key] = present[key]
                yield f"Fault: {told[key]}"
            else:
                yield f"No longer so: {told.pop(key).partition('; ')[0]}"
