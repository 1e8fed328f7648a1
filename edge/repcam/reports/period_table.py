"""Chooses the rows of the page's table by period: the newest in which something was recorded."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from repcam.reports import words
from repcam.reports.lines import Line
from repcam.reports.report import Report
from repcam.reports.zone import ZoneHistory

MOST_LINES = 2000


class Row(NamedTuple):
    """A period with its zones' lines, or else a run of periods in which repcam was off."""

    label: str
    lines: list[Line]


class Shown(NamedTuple):
    rows: list[Row]
    left_out: int
    """The periods before the first row."""
    is_cut: bool
    """Whether something was recorded in those."""

    @property
    def lines(self) -> list[Line]:
        return [line for row in self.rows for line in row.lines]


class PeriodTable:
    """Takes one zone at a time, since only one is unpacked at a time."""

    def __init__(self, report: Report) -> None:
        self._report, self._most = report, max(MOST_LINES // len(report.zones), 1)
        self._is_recorded = np.zeros(len(report.periods), bool)
        self._lines: dict[int, list[Line]] = {}
        self._runs: list[Row] = []

    def add(self, zone: ZoneHistory) -> None:
        periods = self._report.periods
        if self._report.by == "job":
            (part,) = replace(self._report, zones=[zone]).parts()
            for line in part.last(self._most).lines(lists=(), activities=False):
                self._runs.append(Row(f"{line.job or 'No job'}, {zone.name}, {line.period}", [line]))
            self._is_recorded |= len(part.periods) > self._most
            return
        self._is_recorded |= (is_recorded := zone.has_record(periods.edges))
        if newest := np.flatnonzero(is_recorded)[-self._most :].tolist():
            lately = replace(self._report, zones=[zone]).last(len(periods) - newest[0])
            for number, line in enumerate(lately.lines(lists=(), activities=False), newest[0]):
                if is_recorded[number]:
                    self._lines.setdefault(number, []).append(line)

    def shown(self) -> Shown:
        if self._runs:
            return Shown(self._runs, int(is_cut := bool(self._is_recorded.any())), is_cut)
        numbers, count = sorted(self._lines)[-self._most :], len(self._report.periods)
        edges, rows = self._report.periods.edges, []
        for number, following in pairwise([*numbers, count]):
            rows.append(Row(self._label(self._lines[number][0]), self._lines[number]))
            if edges[following] - edges[number + 1] >= 1000:  # a history ends just after its last moment
                rows.append(Row(self._run_label(number + 1, following), []))
        first = numbers[0] if numbers else count
        return Shown(rows, first, bool(self._is_recorded[:first].any()))

    def _run_label(self, first: int, following: int) -> str:
        report, periods = self._report, self._report.periods
        began, ended = (report.stamp(int(periods.edges[edge])) for edge in (first, following))
        if began and report.by != "day":
            return f"{words.moment(began)[:16]} to {words.moment(ended)[:16]}"
        return " to ".join(dict.fromkeys([periods.labels[first], periods.labels[following - 1]]))

    def _label(self, line: Line) -> str:
        if self._report.by != "shift":
            return line.period
        return f"{line.period} {line.shift or 'no shift'}{' (part)' * line.partial}"
