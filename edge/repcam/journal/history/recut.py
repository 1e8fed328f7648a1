"""Cuts a folded slot in two, since a job may begin at, or be moved to, a time that is already folded.

The single cycles and the spans tell what lay before the cut. The slot's totals stay as they were.
"""

import numpy as np

from repcam.journal.history import spans
from repcam.journal.history.blocks import CYCLES, ENDED, IS_FIRST, LENGTH, RUNNING, Table
from repcam.journal.history.facts import PACKED, Kind
from repcam.journal.history.rows import Rows
from repcam.journal.history.tables import HistoryTables
from repcam.journal.shifts import QUARTER, Calendar


def recut(tables: HistoryTables, zone: str, at: int) -> None:
    own = tables.numbers_of(zone)
    quarter = at // QUARTER * QUARTER
    for series in own:
        for table in (Table.WORK, Table.ODD_SUMS, Table.TIME):
            rows = tables.rows(table, series, at, at)
            began, ended = rows[:, ENDED] - rows[:, LENGTH], rows[:, ENDED]
            if not (old := (began < at) & (at < ended)).any():
                continue
            if table is Table.TIME:
                earlier = rows[(quarter <= began) & (ended <= at), RUNNING:].sum(axis=0)
                anew = _halves(rows[old], at, _time(tables, own, series, np.array([quarter, at])) - earlier)
            else:
                old = (quarter <= began) & (ended <= quarter + QUARTER)
                anew = _cycles(tables, table, series, np.unique([*began[old], *ended[old], at]), rows[old])
            tables.rewrite(table, series, at // table.block_ms * table.block_ms, [rows[~old], anew])


def _cycles(
    tables: HistoryTables, table: Table, series: int, edges: np.ndarray, old: np.ndarray
) -> np.ndarray:
    """The rows of WORK or ODD_SUMS between these edges, in the place of `old`."""
    since, until = edges[[0, -1]].tolist()
    singles = tables.rows(Table.CYCLES if table is Table.WORK else Table.ODD, series, since - 1, until)
    singles = singles[(since <= singles[:, ENDED]) & (singles[:, ENDED] < until)]
    if len(singles) != old[:, CYCLES].sum():  # they have made room for newer ones
        return old
    facts = np.zeros(len(singles), PACKED)
    facts["kind"] = singles[:, IS_FIRST] if table is Table.WORK else Kind.ODD
    facts["ended"], facts["length"] = singles[:, ENDED], singles[:, LENGTH]
    (rows := Rows(Calendar(), lambda *_: edges)).tabulate(series, facts)
    return np.concatenate(rows[table, series])


def _time(tables: HistoryTables, own: list[int], series: int, ends: np.ndarray) -> np.ndarray:
    """The columns of TIME, from RUNNING on, between these two ends."""

    def read(numbers: list[int], *kinds: Table) -> tuple[np.ndarray, np.ndarray]:
        rows = np.concatenate([tables.rows(kind, one, *ends.tolist()) for kind in kinds for one in numbers])
        return spans.join(rows[:, ENDED] - rows[:, LENGTH], rows[:, ENDED])

    seen, blind = np.column_stack(read(own, Table.SEEN)), read([series], Table.BLIND)
    stoppages = read([series], Table.STOPPAGES, Table.SHORT_STOPPAGES)
    # A stoppage is listed through a short time unseen, and a look too short to tell is both seen and blind.
    stopped, unsure, resting = (
        spans.overlap(*spans.common(*one, seen), ends)
        for one in (stoppages, blind, read([series], Table.RESTS))
    )
    running = spans.overlap(*read([series], Table.SEEN), ends) - stopped - unsure - resting
    stops = np.diff(stoppages[0].searchsorted(ends))
    return np.concatenate([running, stopped, spans.overlap(*blind, ends), stops])


def _halves(old: np.ndarray, at: int, before: np.ndarray) -> np.ndarray:
    total = old[:, RUNNING:].sum(axis=0)
    before[-1] = before[-1].clip(0, total[-1])  # a stop that counts anew after a break is in no span
    began, ended = (old[:, ENDED] - old[:, LENGTH]).min(), old[:, ENDED].max()
    return np.array([[at, at - began, *before], [ended, ended - at, *(total - before)]])
