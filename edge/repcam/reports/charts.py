"""The page's two pictures of a zone, as SVG paths: its timeline, and its cycle times.

The marks are stretched to the page's width, and the labels are HTML beside them, so they keep their size.
"""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from repcam.journal.history.blocks import ENDED, IS_FIRST, LENGTH, Table
from repcam.journal.shifts import DAY, HOUR, MINUTE, QUARTER, day_edges, local
from repcam.reports import words
from repcam.reports.report import Report
from repcam.reports.zone import ZoneHistory

WIDTH, HEIGHT = 1000, 200
COLOURS = 5
_SPANS_UP_TO = 3 * DAY  # beyond that, stoppages are thinner than a pixel, and shares of the time are drawn
_BARS, _TICKS = 200, 6
_STEPS = [1000 * s for s in (5, 15, 30)] + [MINUTE * m for m in (1, 2, 5, 10, 15, 30, 60, 120, 240, 360, 720)]


class Mark(NamedTuple):
    kind: str
    """Its classes in page.css."""
    path: str


class Label(NamedTuple):
    percent: float
    text: str


class Plot(NamedTuple):
    marks: list[Mark]
    levels: list[Label]
    colours: dict[str, str]
    """By activity."""
    is_each: bool
    has_slow: bool


class Charts:
    def __init__(self, report: Report) -> None:
        self._report, self._since, self._span = report, report.since, report.until - report.since
        step = -(-self._span // (_BARS * QUARTER)) * QUARTER
        step = step if step <= 6 * HOUR else -(-step // DAY) * DAY
        edges = np.arange(self._since // QUARTER * QUARTER + step, report.until, step)
        self._bars = np.array([self._since, *edges, report.until])
        self.ticks = [Label(round(x / 10, 2), text) for x, text in self._find_ticks() if 25 < x < 975]

    def timeline(self, zone: ZoneHistory) -> list[Mark]:
        return list(self._spans(zone) if self._span <= _SPANS_UP_TO else self._shares(zone))

    def cycle_times(self, zone: ZoneHistory, cycles: int) -> Plot | None:
        """Each cycle is drawn if all `cycles` of them are at hand."""
        each = zone.cycles() if self._span <= 31 * DAY else {}
        if is_each := sum(map(len, each.values())) == cycles:
            timed = {name: rows[rows[:, IS_FIRST] == 0] for name, rows in each.items()}
            series = {name: (rows[:, ENDED], rows[None, :, LENGTH] / 1000) for name, rows in timed.items()}
        else:
            middles = (self._bars[:-1] + self._bars[1:]) / 2
            series = {
                name: (middles, np.array(columns[3:6])) for name, columns in zone.work(self._bars)[1].items()
            }
        values = np.concatenate([np.zeros(0), *(seconds.ravel() for _, seconds in series.values())])
        if not len(values := values[np.isfinite(values)]):
            return None
        levels = _levels(values, zone.ideal_cycle_s)

        def height(seconds: np.ndarray | float) -> np.ndarray:
            return HEIGHT * (1 - (np.asarray(seconds) - levels[0]) / (levels[-1] - levels[0])).clip(0, 1)

        slow = list(self._alarms(zone))
        marks = [*slow, *(_rule("grid", height(level)) for level in levels)]
        colours = {name: f"c{index % COLOURS}" for index, name in enumerate(series)}
        for name, (when, seconds) in series.items():
            marks += (_dots if is_each else _band)(colours[name], self._x(when), height(seconds))
        if zone.ideal_cycle_s:
            marks.append(_rule("ideal", height(zone.ideal_cycle_s)))
        labels = [Label(round(100 * float(height(one)) / HEIGHT, 1), f"{one:g} s") for one in levels]
        return Plot(marks, labels, colours, is_each, any(mark.path for mark in slow))

    def _x(self, ms: np.ndarray) -> np.ndarray:
        return np.asarray(WIDTH * (ms - self._since) / self._span)

    def _boxes(self, kind: str, began: np.ndarray, ended: np.ndarray, height: int = 10) -> Mark:
        pairs = zip(self._x(began).tolist(), self._x(ended).tolist(), strict=True)
        path = "".join(f"M{left:.2f} 0H{right:.2f}v{height}H{left:.2f}z" for left, right in pairs)
        return Mark(kind, path)

    def _spans(self, zone: ZoneHistory) -> Iterator[Mark]:
        yield self._boxes("running", *zone.spans(Table.SEEN))
        yield self._boxes("planned", *zone.spans(Table.STOPPAGES, Table.SHORT_STOPPAGES, Table.RESTS))
        yield self._boxes("stopped", *zone.stoppages(10_000))
        if zone.booked.reasons:
            yield self._boxes("planned", *zone.downtime.excused.inside(zone.downtime.counted)[:2])
        yield self._boxes("blind", *zone.spans(Table.BLIND))

    def _shares(self, zone: ZoneHistory) -> Iterator[Mark]:
        running, _, stopped, planned, blind, *_ = zone.time(self._bars)
        sides, floor = self._x(self._bars), np.full(len(running), 10.0)
        for kind, seconds in {
            "running": running,
            "stopped": stopped,
            "planned": planned,
            "blind": blind,
        }.items():
            top = (floor - 10_000 * seconds / np.diff(self._bars)).clip(0)
            boxes = zip(sides[:-1], sides[1:], floor, top, strict=True)
            path = "".join(
                f"M{a:.1f} {low:.2f}H{b:.1f}V{high:.2f}H{a:.1f}z" for a, b, low, high in boxes if low > high
            )
            yield Mark(kind, path)
            floor = top

    def _alarms(self, zone: ZoneHistory) -> Iterator[Mark]:
        slow = [(one.raised, one.cleared or zone.until) for one in zone.alarms(200) if one.alarm == "slow"]
        if slow:
            yield self._boxes(
                "slow", np.array(slow)[:, 0], np.array(slow)[:, 1].clip(None, zone.until), HEIGHT
            )

    def _find_ticks(self) -> Iterator[tuple[float, str]]:
        recording, until = self._report.recording, self._report.until
        step = next((step for step in _STEPS if self._span <= _TICKS * step), None)
        if recording:
            step = step or -(-self._span // (_TICKS * DAY)) * DAY
            times = np.arange(recording.began, until, step)
            texts = [words.clock((ms - recording.began) // 1000) for ms in times.tolist()]
        elif step:
            offset = 1000 * time.localtime(self._since // 1000).tm_gmtoff
            times = np.arange((self._since + offset) // step * step - offset, until, step)
            form = "%H:%M:%S" if step < MINUTE else "%H:%M" if self._span <= DAY else "%a %H:%M"
            texts = [local(ms).strftime(form) for ms in times.tolist()]
        else:
            times = day_edges(self._since, until)[:: -(-self._span // (_TICKS * DAY))]
            texts = [
                local(ms).strftime("%d %b" if self._span <= 366 * DAY else "%b %Y") for ms in times.tolist()
            ]
        return zip(self._x(times).tolist(), texts, strict=True)


def _levels(seconds: np.ndarray, ideal_s: float | None) -> list[float]:
    """Round numbers for the scale. A few cycles far from the rest are drawn at its edge."""
    low, high = np.quantile(seconds, [0.002, 0.998])
    low, high = min(low, ideal_s or low), max(high, ideal_s or high)
    margin = max(0.05 * (high - low), 0.04 * high, 0.01)  # so that jitter does not fill the chart
    low, high = max(low - margin, 0), high + margin
    unit = 10 ** np.floor(np.log10((high - low) / 5))
    step = next(unit * factor for factor in (1, 2, 5, 10) if 5 * unit * factor >= high - low)
    return [round(n * step, 6) for n in range(int(low // step), int(-(-high // step)) + 1)]


def _dots(colour: str, x: np.ndarray, y: np.ndarray) -> list[Mark]:
    grain = 1 if len(x) < 5000 else 2  # those that would cover each other are drawn once
    cells = np.unique((x / grain).round().astype(int) * 1000 + (y[0] / grain).round().astype(int)) * grain
    path = "".join([f"M{cell // 1000} {cell % 1000}h0" for cell in cells.tolist()])
    return [Mark(f"dots {colour}{' many' * (len(x) > 1000)}", path)]


def _band(colour: str, x: np.ndarray, y: np.ndarray) -> list[Mark]:
    known = np.isfinite(y[0])
    bars = "".join(
        f"M{at:.1f} {low:.1f}V{high:.1f}" for at, low, high in zip(x[known], *y[1:, known], strict=True)
    )
    return [Mark(f"band {colour}", bars), *_dots(colour, x[known], y[:, known])]


def _rule(kind: str, y: np.ndarray) -> Mark:
    return Mark(kind, f"M0 {y:.1f}H{WIDTH}")
