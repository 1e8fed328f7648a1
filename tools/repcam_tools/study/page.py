"""The study as one HTML page of tables and plots."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from repcam_tools.pages import embedded, new_plot, write_page
from repcam_tools.study.tables import Table


def write_study(path: Path, title: str, method: str, tables: Sequence[Table[float]]) -> None:
    write_page(path, "study.html", title=title, method=method, tables=[(t, _plot(t)) for t in tables])


def _plot(table: Table[float]) -> str:
    axes, places, width = new_plot(7.5, 3.8), np.arange(len(table.columns)), 0.8 / len(table.rows)
    for i, (label, values) in enumerate(table.rows.items()):
        if table.is_series:
            axes.plot(
                places, values, "s--" if label.startswith("default") else "o-", label=label, markersize=4
            )
        else:
            axes.bar(places - 0.4 + (i + 0.5) * width, values, width, label=label)
    axes.set_xticks(places, [textwrap.fill(column, 12) for column in table.columns])
    axes.set(xlabel=table.across, ylabel=table.unit, ylim=(0, 1.03 if table.unit == "accuracy" else None))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False)
    return embedded(axes)
