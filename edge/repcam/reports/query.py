"""What a report is asked for, as the user types it."""

import re
import time
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple, cast, get_args

from repcam.errors import InputError
from repcam.journal.shifts import DAY, HOUR, MINUTE, Calendar, instant

By = Literal["hour", "shift", "day", "job"]
_UNITS = {"m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}


class Query(NamedTuple):
    """Milliseconds since 1970. None leaves that end to the history."""

    since: int | None = None
    until: int | None = None
    by: By | None = None
    shift: Literal["this", "last"] | None = None
    """In the place of `since`."""


def parse_query(since: str | None, until: str | None, by: str | None) -> Query:
    if by is not None and by not in get_args(By):
        raise InputError(f"--by is {by!r}; allowed: {', '.join(get_args(By))}")
    if shift := re.fullmatch(r"\s*(this|last)[ _-]?shift\s*", since or "", re.IGNORECASE):
        which = cast(Literal["this", "last"], shift[1].lower())
        return Query(None, parse_time("--until", until), cast(By | None, by), which)
    query = Query(parse_time("--since", since), parse_time("--until", until), cast(By | None, by))
    if query.since is not None and query.until is not None and query.until <= query.since:
        raise InputError(f"--until {until} is not after --since {since}; a day alone means its first moment")
    return query


def with_shift(query: Query, calendar: Calendar, now: int) -> Query:
    """Gives it the times of its shift, if it asks for one."""
    if not query.shift:
        return query
    if not calendar.has_shifts:
        raise InputError(f"'{query.shift} shift' needs `shifts` in the config; add them, or give a time")
    if not (shift := calendar.this_and_last(now)[query.shift == "last"]):
        raise InputError("no shift is under way; ask for 'last shift'")
    if (until := query.until or shift.ended) <= shift.began:
        raise InputError(f"--until is before {query.shift} shift began")
    return Query(shift.began, until, query.by)


def parse_time(option: str, text: str | None) -> int | None:
    if text is None:
        return None
    word = text.strip().lower()
    if word in ("today", "yesterday"):
        return instant(date.today() - timedelta(days=word == "yesterday"))
    if ago := re.fullmatch(r"(?:now|-?([0-9]{1,4}) ?([mhdw]))", word):
        return max(time.time_ns() // 1_000_000 - (int(ago[1]) * _UNITS[ago[2]] if ago[1] else 0), 0)
    iso = re.sub(r"(^| )([0-9]:)", r"\g<1>0\2", word.upper())
    try:
        moment = datetime.fromisoformat(f"{date.today()} {iso}" if re.match("[0-9]{2}:", iso) else iso)
    except ValueError:
        moment = None
    if moment is None or not 1970 < moment.year < 2200:
        raise InputError(
            f"{option} is {text[:40]!r}; give a time such as 2026-01-05, '2026-01-05 06:00', 06:00, "
            "today, yesterday, 12h or 7d" + ", or 'this shift' or 'last shift'" * (option == "--since")
        )
    return round(1000 * moment.timestamp())
