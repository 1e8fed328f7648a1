"""A zone's OEE and its three factors for each period, with its scrap, corrections and target."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.journal.history import spans
from repcam.journal.history.bookings import Booking
from repcam.reports.downtime import Times
from repcam.reports.zone import Rated, ZoneHistory


class Oee(NamedTuple):
    """Each has a value for each period; NaN where it cannot be known."""

    times: Times
    inferred_cycles: np.ndarray
    availability: np.ndarray
    performance: np.ndarray
    correction: np.ndarray
    scrap: np.ndarray
    good_parts: np.ndarray
    quality: np.ndarray
    oee: np.ndarray
    target_parts: np.ndarray


def measure_oee(zone: ZoneHistory, edges: np.ndarray, parts: np.ndarray, rated: Rated) -> Oee:
    """`parts` are all the camera's. Time with no ideal is left out of the shares, with its parts."""
    # Each job has its own pace, so the time is summed job by job first.
    fine = np.union1d(edges, zone.jobs.began.clip(edges[0], edges[-1]))
    firsts, times, (inferred, unseen_s) = fine.searchsorted(edges[:-1]), zone.time(fine), zone.inferred(fine)

    def summed(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, firsts)

    is_rated = np.isfinite(part_s := zone.ideal_part_s(fine[:-1]))
    has_ideal = summed(is_rated.astype(int)) > 0
    running_s, stopped_s, unseen_s = (one * is_rated for one in (times.planned, times.stopped, unseen_s))
    scrap, rated_scrap, _ = _sums(zone, zone.booked.scrap, edges)
    correction, rated_correction, corrected_s = _sums(zone, zone.booked.corrections, edges)
    good = parts + correction - scrap
    made = np.where(has_ideal, rated.parts + rated_correction, parts + correction)
    bad = np.where(has_ideal, rated_scrap, scrap)
    with np.errstate(invalid="ignore", divide="ignore"):
        availability = summed(running_s) / summed(running_s + stopped_s)
        performance = (rated.ideal_s + corrected_s) / summed(running_s + unseen_s)
        quality = np.where(made > 0, (1 - bad / made).clip(0), np.nan)
        # Where nothing ran or nothing was made there is no performance or quality, but the OEE is 0.
        oee = np.where(
            (availability == 0) | (made <= 0), 0 * availability, availability * performance * quality
        )
    possible = summed(np.nan_to_num((running_s + unseen_s + stopped_s) / part_s))
    # Parts with no ideal are neither ahead nor behind.
    target = np.where(
        has_ideal, possible * (zone.target_percent or np.nan) / 100 + good - (made - bad), np.nan
    )
    return Oee(
        Times(*map(summed, times)),
        summed(inferred),
        availability,
        performance,
        correction,
        scrap,
        good,
        quality,
        oee,
        target,
    )


def _sums(zone: ZoneHistory, bookings: Sequence[Booking], edges: np.ndarray) -> list[np.ndarray]:
    """Of their parts, of those that have an ideal time, and of that time where work was planned."""
    at, parts = np.array([one.at for one in bookings], np.int64), np.array([one.parts for one in bookings])
    part_s, period = np.nan_to_num(zone.ideal_part_s(at)), edges.searchsorted(at, "right")
    columns = parts, parts * (part_s > 0), parts * part_s * spans.within(zone.planned, at)
    return [np.bincount(period, values, len(edges) + 1)[1:-1].astype(float) for values in columns]
