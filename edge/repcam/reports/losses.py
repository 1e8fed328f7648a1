"""The lists of what was entered: a Pareto of the reasons for lost time and parts, and each entry itself."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from repcam.reports.downtime import UNEXPLAINED
from repcam.reports.report import Report
from repcam.reports.zone import ZoneHistory

Row = dict[str, Any]
REASON_KEYS = "times", "duration_s", "parts", "share"
ENTRY_KEYS = "parts", "parts_per_cycle", "ideal_cycle_s", "quantity", "withdrawn"
_GROUPS = {"planned": 1, "scrap": 2}  # each has shares of its own; the other kinds add up to `stopped_s`

_Sums = dict[tuple[str, str | None], tuple[np.ndarray, np.ndarray]]
"""By kind and reason: how often, and the seconds or parts, in each period."""


def reasons(report: Report, zone: ZoneHistory) -> Iterator[Row]:
    """For each period, the largest loss first."""
    periods = report.periods
    sums = _stopped(zone, periods.edges) | _scrapped(zone, periods.edges)
    keys, (times, amounts) = list(sums), np.array(list(sums.values())).transpose(1, 0, 2)
    group = np.array([_GROUPS.get(kind, 0) for kind, _ in keys])
    totals = np.array([amounts[group == one].sum(axis=0) for one in range(len(_GROUPS) + 1)])
    key, period = np.nonzero(amounts.round(3) > 0)
    order = np.lexsort((-amounts[key, period], group[key], period))
    key, period = key[order], period[order]
    amount, jobs = amounts[key, period], report.jobs_of(zone)
    columns = key, period, times[key, period], amount.round(3), (amount / totals[group[key], period]).round(3)
    for place, at, count, size, share in zip(*(column.tolist() for column in columns), strict=True):
        kind, reason = keys[place]
        figures = int(count), *((None, size) if kind == "scrap" else (size, None)), share
        yield {
            "zone": zone.name,
            "period": periods.labels[at],
            "shift": periods.shifts[at],
            "job": jobs[at],
            "kind": kind,
            "reason": reason,
        } | dict(zip(REASON_KEYS, figures, strict=True))


def entries(report: Report, zone: ZoneHistory) -> Iterator[Row]:
    """In order of time, with those that were withdrawn."""
    for one in sorted(chain(*zone.booked, zone.withdrawn), key=lambda one: (one.at, one.made)):
        if report.since <= one.at < report.until:
            is_job, has_parts = one.kind == "job" and one.name, one.kind in ("scrap", "correction")
            figures = one.parts if has_parts else None, one.parts if is_job else None, one.ideal_cycle_s
            yield {
                "zone": zone.name,
                "kind": one.kind,
                "name": one.name,
                "note": one.note,
                "login": one.login,
                "id": one.id,
                "at": report.stamp(one.at),
                "entered": report.stamp(one.made),
            } | dict(zip(ENTRY_KEYS, (*figures, one.quantity, bool(one.is_withdrawn)), strict=True))


def _stopped(zone: ZoneHistory, edges: np.ndarray) -> _Sums:
    pieces, times, places = zone.downtime.pieces, zone.time(edges), defaultdict(list)
    counted = pieces.inside(zone.downtime.counted)
    # A piece counts once, however many breaks cut it.
    piece = pieces.began.searchsorted(counted.began, "right") - 1
    is_first, is_down = np.diff(piece, prepend=-1) > 0, zone.downtime.are_down()[piece]

    def of(wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.diff(counted.began[wanted & is_first].searchsorted(edges)), counted.only(wanted).seconds(
            edges
        )

    for place, one in enumerate(zone.booked.reasons):
        if one.name is not None:
            places["planned" if one.is_planned else "stoppage", one.name].append(place)
    sums: _Sums = {key: of(np.isin(counted.cause, own)) for key, own in places.items()}
    unexplained = counted.cause == UNEXPLAINED
    sums["changeover", None] = np.diff(zone.jobs.changeovers[:, 0].searchsorted(edges)), times.changeover
    sums["waiting", None] = of(unexplained & is_down)
    rest_s = times.stopped - sum(seconds for (kind, _), (_, seconds) in sums.items() if kind != "planned")
    return sums | {("other", None): (of(unexplained & ~is_down)[0], rest_s.clip(0))}


def _scrapped(zone: ZoneHistory, edges: np.ndarray) -> _Sums:
    found = defaultdict(list)
    for one in zone.booked.scrap:
        found[one.name].append((one.at, one.parts))
    sums: _Sums = {}
    for reason, rows in found.items():
        at, parts = np.array(rows).T
        period = edges.searchsorted(at, "right")
        times, total = (np.bincount(period, one, len(edges) + 1)[1:-1] for one in (None, parts))
        sums["scrap", reason] = times, total
    return sums
