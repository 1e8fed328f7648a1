"""The rows that facts and spans of time add to the tables of `blocks`.

A slot keeps its cycle times as a few quantiles, and their trend as moments, so that slots can be merged.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np

from repcam.journal.history import spans
from repcam.journal.history.blocks import QUANTILES, Table
from repcam.journal.history.facts import ALARMS, EXTRA, Kind, apart
from repcam.journal.shifts import DAY, Calendar

Cuts = Callable[[int, int, int], np.ndarray]
"""Where a series' slots must also be cut, between two times."""


class Rows(defaultdict[tuple[Table, int], list[np.ndarray]]):
    """By table and series."""

    def __init__(self, calendar: Calendar, cuts: Cuts) -> None:
        super().__init__(list)
        self._calendar, self._cuts = calendar, cuts

    def tabulate(self, series: int, facts: np.ndarray) -> None:
        kind, ended, length = facts["kind"], facts["ended"], facts["length"]
        if (is_cycle := kind <= Kind.FIRST_CYCLE).any():
            self._add_cycles(series, ended[is_cycle], length[is_cycle], kind[is_cycle] == Kind.FIRST_CYCLE)
        for wanted, table, shares in (
            (Kind.SEEN, Table.SEEN, (1, 0, 0)),
            (Kind.BLIND, Table.BLIND, (0, 0, 1)),
        ):
            own = kind == wanted
            joined = spans.join(ended[own] - length[own], ended[own])
            self.add_spans(table, series, *joined)
            self.add_time(series, *joined, shares)
        is_alarm, is_inferred = np.isin(kind, ALARMS), kind == Kind.INFERRED
        self._add(Table.INFERRED, series, ended[is_inferred], length[is_inferred])
        self._add(Table.ALARMS, series, ended[is_alarm], length[is_alarm], kind[is_alarm])
        if (is_inside := kind >= Kind.ODD).any():
            self._add_inside(series, kind[is_inside], ended[is_inside], *apart(length[is_inside]))

    def _add_inside(
        self, series: int, kind: np.ndarray, ended: np.ndarray, length: np.ndarray, *extras: np.ndarray
    ) -> None:
        for table, own in (
            (Table.ODD, kind == Kind.ODD),
            (Table.REPS, kind >= Kind.REP),
            (Table.LEFT_OUT, kind == Kind.LEFT_OUT),
        ):
            self._add(table, series, *(column[own] for column in (ended, length, *extras)[: table.columns]))
        if len(odd := ended[kind == Kind.ODD]):
            edges = self._slot_edges(series, odd, odd)
            slots, counts = np.unique(edges.searchsorted(odd, "right"), return_counts=True)
            self._add(Table.ODD_SUMS, series, edges[slots], edges[slots] - edges[slots - 1], counts)
        if (own := kind == Kind.STEP).any():
            waiting = length[own] * extras[0][own] // EXTRA
            self._add_slots(Table.STEPS, series, ended[own], length[own], waiting, own[own])

    def _add_cycles(self, series: int, ended: np.ndarray, length: np.ndarray, is_first: np.ndarray) -> None:
        self._add(Table.CYCLES, series, ended, length, is_first)
        firsts = np.union1d(0, np.flatnonzero(is_first))
        lasts = np.append(firsts[1:], len(ended)) - 1
        lasted = ended[lasts] - ended[firsts] + length[firsts]
        self._add(Table.SETS, series, ended[lasts], lasted, is_first[firsts], lasts - firsts + 1)

        self._add_slots(Table.WORK, series, ended, length, length, ~is_first)

    def _add_slots(
        self,
        table: Table,
        series: int,
        ended: np.ndarray,
        length: np.ndarray,
        busy: np.ndarray,
        is_timed: np.ndarray,
    ) -> None:
        edges = self._slot_edges(series, ended, ended)
        rows = []
        for slot, inside in grouped(np.arange(len(ended)), edges.searchsorted(ended, "right") - 1):
            timed = inside[is_timed[inside]]
            sums = edges[slot + 1], edges[slot + 1] - edges[slot], len(inside), busy[inside].sum()
            rows.append([*sums, *_digest(ended[timed] - edges[slot], length[timed])])
        self[table, series].append(np.array(rows, np.int64))

    def add_time(
        self,
        series: int,
        began: np.ndarray,
        ended: np.ndarray,
        shares: tuple[int, int, int],
        stops: np.ndarray | None = None,
    ) -> None:
        """`shares` says how the spans count toward the time running, stopped and blind."""
        if len(began):
            edges = self._slot_edges(series, began, ended)
            time = spans.overlap(began, ended, edges)
            counts = np.zeros_like(time) if stops is None else np.histogram(stops, edges)[0]
            columns = edges[1:], np.diff(edges), *(share * time for share in shares), counts
            self._add(Table.TIME, series, *(column[time > 0] for column in columns))

    def add_spans(self, table: Table, series: int, began: np.ndarray, ended: np.ndarray) -> None:
        """Cut into days, so that each lies within its block."""
        if len(began):
            days = np.arange(began.min() // DAY, ended.max() // DAY + 2) * DAY
            began, ended, _ = spans.cut(began, ended, days)
            self._add(table, series, ended, ended - began)

    def _add(self, table: Table, series: int, *columns: np.ndarray) -> None:
        if len(columns[0]):
            self[table, series].append(np.column_stack(columns).astype(np.int64))

    def _slot_edges(self, series: int, began: np.ndarray, ended: np.ndarray) -> np.ndarray:
        edges = self._calendar.slot_edges(int(began.min()), int(ended.max()))
        first, last = edges[[0, -1]].tolist()
        return np.union1d(edges, self._cuts(series, first, last).clip(first, last))


def grouped(values: np.ndarray, keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each key with its values, which keep their order."""
    order = keys.argsort(kind="stable")
    keys, values = keys[order], values.take(order)
    for first, last in pairwise(
        [0, *np.flatnonzero(keys[1:] != keys[:-1]) + 1, len(keys)] if len(keys) else []
    ):
        yield int(keys[first]), values[first:last]


def _digest(when: np.ndarray, times: np.ndarray) -> list[int]:
    """The columns of WORK from TIMED on."""
    if not (count := len(times)):
        return [0] * (4 + QUANTILES)
    centre = when.sum() / count
    width = np.sqrt((when - centre) @ (when - centre) / count)
    slope = (when - centre) @ times / count / width if width else 0  # for each `width` of time
    ranks = (np.arange(QUANTILES) + 0.5) / QUANTILES * count - 0.5
    quantiles = np.interp(ranks, np.arange(count), np.sort(times))
    return [count, round(centre), round(width), round(slope), *quantiles.round()]
