"""Figures as people read them, for the terminal and the page."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from repcam.reports.checks import Check
from repcam.reports.lines import Timed

NONE, NOT_YET = "-", "not yet"
_ODDITIES = {
    "size": "unusual size",
    "time": "unusual time",
    "match": "unusual motion",
    "steps": "a part missing, repeated or out of turn",
}

_LOSSES = {"changeover": "Changeover", "waiting": "No reason given", "other": "Other stoppages"}


@lru_cache(4096)
def clock(seconds: int) -> str:
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def lasting(seconds: float | None) -> str:
    if seconds is None:
        return NONE
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60:,} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def amount(value: float) -> str:
    return f"{value:,.0f}" if value == int(value) else f"{value:,.1f}"


def signed(value: float) -> str:
    return "+" * (value > 0) + amount(value)


def seconds(value: float | None, sign: str = "") -> str:
    return NONE if value is None else f"{round(value, 2) + 0.0:{sign}.2f} s"


def percent(share: float | None) -> str:
    return NONE if share is None else f"{share:.0%}"


def moment(stamp: str | None, t: float | None = None) -> str:
    """A place in a recording, as its player shows it, or else the local time."""
    if t is not None:
        return clock(round(t))
    return stamp[:19].replace("T", " ") if stamp else NONE


def ends(item: Timed) -> tuple[str, str, str]:
    ended = (
        NOT_YET
        if item.duration_s is None or getattr(item, "ongoing", False)
        else moment(item.ended, item.ended_t)
    )
    return moment(item.began, item.began_t), ended, lasting(item.duration_s)


def oddity(row: Mapping[str, Any]) -> str:
    """Of a row of the odd cycles."""
    if row["left_out"]:
        return f"left out {', '.join(row['left_out'])}"
    return ", ".join(_ODDITIES[why] for why in row["why"])


def loss(row: Mapping[str, Any]) -> str:
    """Of a row of the reasons."""
    return str(row["reason"] or _LOSSES[row["kind"]])


def size_of_loss(row: Mapping[str, Any]) -> str:
    return amount(row["parts"]) if row["kind"] == "scrap" else lasting(row["duration_s"])


def against_target(good_parts: float, target_parts: float | None) -> str:
    if target_parts is None:
        return NONE
    ahead = round(good_parts - target_parts)
    return f"{abs(ahead):,} {'ahead' if ahead > 0 else 'behind'}" if ahead else "on target"


def checked(check: Check) -> str:
    return (
        f"last checked by eye on {moment(check.time)[:16]}: {check.counted:,} counted for "
        f"{check.tapped:,} seen, with {check.missed:,} missed and {check.extra:,} extra."
    )
