"""How a zone's cycle times are spread: percentiles and a histogram, for each activity."""

from typing import Any, NamedTuple

import numpy as np

from repcam.journal.history.blocks import IS_FIRST, LENGTH, QUANTILE, QUANTILES, TIMED, Table
from repcam.reports.zone import ZoneHistory

PERCENTILES = {f"p{percent}_s": percent for percent in (10, 25, 50, 75, 90)}
_LEAST_CYCLES, _BARS = 5, 10
_LONGEST_MS = 3_600_000  # times are counted by the millisecond, which is quicker than sorting them


class Distribution(NamedTuple):
    activity: str
    percentiles: dict[str, Any]
    bars: list[dict[str, Any]]
    """Each is a row of its list."""


def distributions(zone: ZoneHistory) -> list[Distribution]:
    """From each cycle's time, if all are at hand, and otherwise from the quantiles of each slot."""
    found, singles = [], zone.cycles()
    for activity, slots in sorted(zone.slots(Table.WORK).items()):
        if (count := int(slots[:, TIMED].sum())) < _LEAST_CYCLES:
            continue
        rows = singles.get(activity, Table.CYCLES.empty())
        times, weights = rows[rows[:, IS_FIRST] == 0, LENGTH], None
        if len(times) != count:
            times, weights = slots[:, QUANTILE:].T.ravel(), np.tile(slots[:, TIMED] / QUANTILES, QUANTILES)
        counts = np.bincount(times.clip(0, _LONGEST_MS), weights)
        seconds, counts = np.flatnonzero(counts) / 1000, counts[counts > 0]
        shares = 100 * counts.cumsum() / count
        names = {"zone": zone.name, "activity": activity}
        values = {key: float(seconds[shares.searchsorted(percent)]) for key, percent in PERCENTILES.items()}
        bars = [names | bar for bar in _bars(seconds, counts, shares)]
        found.append(Distribution(activity, names | {"cycles": count} | values, bars))
    return found


def _bars(seconds: np.ndarray, counts: np.ndarray, shares: np.ndarray) -> list[dict[str, Any]]:
    """Of one round width. The few that lie far out get a wider bar at each end, and squeeze no other."""
    low, middle, high = seconds[shares.searchsorted([10, 50, 90])]
    reach = max(high - low, 0.1 * middle, 0.01)  # so that jitter does not fill the chart
    near = seconds[(low - reach <= seconds) & (seconds <= high + reach)]
    wide = max(near[-1] - near[0], reach)
    unit = 10 ** np.floor(np.log10(wide / _BARS))
    step = next(unit * factor for factor in (1, 2, 5, 10) if _BARS * unit * factor >= wide)
    first, inner, last, outer = np.floor(np.array([seconds[0], near[0], near[-1], seconds[-1]]) / step + 1e-6)
    edges = (np.unique([first, *np.arange(inner, last + 2), outer + 1]) * step).round(6)
    cycles = np.diff(np.append(0, np.histogram(seconds, edges, weights=counts)[0].cumsum().round()))
    return [
        {"from_s": float(began), "to_s": float(ended), "cycles": int(count)}
        for began, ended, count in zip(edges[:-1], edges[1:], cycles, strict=True)
    ]
