"""Makes a report from a journal, or from the facts of a recording."""

import os
import socket
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from repcam.config.schema import Config, ZoneConfig
from repcam.errors import InputError
from repcam.journal import database
from repcam.journal.history.bookings import REACH_MS
from repcam.journal.history.facts import Fact
from repcam.journal.history.jobs import FAR
from repcam.journal.history.snapshot import LAG_MS, Snapshot, read_snapshot, snapshot_of
from repcam.journal.shifts import DAY, MINUTE, Calendar, local
from repcam.journal.store import is_claimed
from repcam.reports.checks import Check, key_of, read_checks
from repcam.reports.periods import cut_periods
from repcam.reports.query import Query, with_shift
from repcam.reports.report import Recording, Report
from repcam.reports.zone import ZoneHistory
from repcam.system.device import identify

MAX_YEARS = 20
_LONGEST = MAX_YEARS * 366 * DAY
_SURELY_PAST = 1_600_000_000_000  # the year 2020


def read_report(folder: Path, config: Config, query: Query) -> Report:
    """Safe from any thread or process while the daemon runs. With no journal it has no cycles."""
    calendar, now = Calendar(config.shifts), time.time_ns() // 1_000_000
    query = with_shift(query, calendar, now)
    since, until = query.since or 0, query.until or FAR
    if has_history(folder):
        snapshot = read_snapshot(folder, calendar, since, until, now if is_claimed(folder) else None)
    else:
        snapshot = snapshot_of([], calendar, since, until)
    if not (query.since or query.until):
        since, until = _whole_history(snapshot, now)
    else:
        known = snapshot.extent(until=now + LAG_MS) or (min(now, until - 1), now)
        since, until = query.since or known[0], min(until, known[1] if now - known[1] < LAG_MS else now)
    # An entry can be seconds newer than the history, or dated before it.
    entered = [one[end].at for booked in snapshot.booked.values() for one in booked if one for end in (0, -1)]
    until = max([until, *(at + 1 for at in entered if at <= now)])
    since = query.since or min([since, *(at for at in entered if at > since - REACH_MS)])
    # What has been folded cannot be cut finer than its slots.
    if query.since and since < snapshot.folded_until:
        since = int((edges := calendar.slot_edges(since, since))[edges <= since][-1])
    if until == query.until and until < snapshot.folded_until:
        until = int((edges := calendar.slot_edges(until, until))[edges >= until][0])
    report = _report(
        snapshot, config, calendar, query._replace(since=since, until=until), read_checks(folder)
    )
    report.ongoing_from = now - LAG_MS
    report.host, report.device = socket.gethostname(), identify(folder, live=True).name
    return report


def report_recording(facts: Sequence[Fact], recording: Recording, config: Config, query: Query) -> Report:
    calendar = Calendar(config.shifts)
    ended = max((fact.ended for fact in facts), default=recording.began) + 1
    since, until = max(query.since or 0, recording.began), min(query.until or FAR, ended)
    if until <= since:
        raise InputError(f"{recording.name}: has nothing between --since and --until")
    snapshot = snapshot_of(facts, calendar, since, until)
    report = _report(snapshot, config, calendar, query._replace(since=since, until=until))
    report.recording = recording
    if not recording.is_dated and query.by not in (None, "job"):
        report.periods.labels[:] = [
            f"+{(edge - recording.began) // (60 * MINUTE)} h" for edge in report.periods.edges[:-1]
        ]
    return report


def has_history(folder: Path) -> bool:
    """A folder that this user may not open counts, so that the reader names the cause."""
    return os.path.lexists(folder / database.NAME) or (folder.is_dir() and not os.access(folder, os.X_OK))


def _whole_history(snapshot: Snapshot, now: int) -> tuple[int, int]:
    """Less what a clock that was never set has put decades away."""
    first, last = snapshot.extent() or (now, now)
    if last - first <= _LONGEST:
        return first, last
    until = now + _LONGEST // 4 if now > _SURELY_PAST else last
    near = snapshot.extent(None, until - _LONGEST + 2 * DAY, until) or (now, now)
    year = local(first if first < near[0] else last).year
    snapshot.warnings["clock"] = (
        f"work that a wrong clock put in {year} is left out; --since or --until shows it"
    )
    return near


def _report(
    snapshot: Snapshot,
    config: Config,
    calendar: Calendar,
    query: Query,
    checks: Mapping[str, Check] | None = None,
) -> Report:
    assert query.since is not None and query.until is not None
    since, until = query.since, max(query.until, query.since + 1)
    if until - since > _LONGEST:
        raise InputError(f"the report would span over {MAX_YEARS} years; give --since and --until")
    planned = calendar.planned(since, until)
    zones = {zone.name: zone for zone in config.zones}
    for name in snapshot.zones(since, until):  # some may have left the config
        zones.setdefault(name, ZoneConfig(name=name))
    checked = {zone.name: (checks or {}).get(key_of(zone)) for zone in config.zones}
    target = config.shop.target_percent if config.shop else None
    histories = [
        ZoneHistory(snapshot, zone, since, until, planned, checked.get(name), target)
        for name, zone in zones.items()
    ]
    return Report(
        histories, cut_periods(since, until, query.by, calendar), query.by, warnings=snapshot.warnings
    )
