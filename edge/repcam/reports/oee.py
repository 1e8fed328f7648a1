"""A zone's OEE and its three factors for each period, with its scrap, corrections and target."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from repcam.journal.history.bookings import Booking
from repcam.reports.downtime import Times
from repcam.reports.zone import ZoneHistory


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


def measure_oee(zone: ZoneHistory, edges: np.ndarray, parts: np.ndarray, ideal_s: np.ndarray) -> Oee:
    """`parts` are the camera's, and `ideal_s` what its planned cycles would have taken at the ideal pace."""
    # Each job has its own pace, so the time is summed job by job first.
    fine = np.union1d(edges, zone.jobs.began.clip(edges[0], edges[-1]))
    firsts, fine_times, (inferred, unseen_s) = (
        fine.searchsorted(edges[:-1]),
        zone.time(fine),
        zone.inferred(fine),
    )

    def summed(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, firsts)

    times, part_s = Times(*map(summed, fine_times)), zone.ideal_part_s(fine[:-1])
    is_rated, working_s = np.isfinite(part_s), fine_times.planned + unseen_s
    unrated = np.where(summed(is_rated.astype(int)), 0, np.nan)
    scrap, correction = (_sums(one, edges) for one in (zone.booked.scrap, zone.booked.corrections))
    ideal_s = ideal_s + _sums(zone.booked.corrections, edges, zone)
    made = parts + correction
    with np.errstate(invalid="ignore", divide="ignore"):
        availability = times.planned / (times.planned + times.stopped) + unrated
        performance = ideal_s / summed(working_s * is_rated) + unrated
        quality = np.where(made > 0, (1 - scrap / made).clip(0), np.nan)
        # A period in which nothing ran or nothing was made has no performance or quality, and an OEE of 0.
        oee = np.where(
            (availability == 0) | (made <= 0), 0 * availability, availability * performance * quality
        )
    possible = summed(np.nan_to_num((working_s + fine_times.stopped) / part_s)) + unrated
    target = possible * (zone.target_percent or np.nan) / 100
    return Oee(
        times,
        summed(inferred),
        availability,
        performance,
        correction,
        scrap,
        made - scrap,
        quality,
        oee,
        target,
    )


def _sums(bookings: Sequence[Booking], edges: np.ndarray, timed_by: ZoneHistory | None = None) -> np.ndarray:
    """Of their parts, or of the ideal time of those."""
    at, parts = np.array([one.at for one in bookings], np.int64), np.array([one.parts for one in bookings])
    values = parts * np.nan_to_num(timed_by.ideal_part_s(at)) if timed_by else parts
    period = edges.searchsorted(at, "right")
    return np.bincount(period, values, len(edges) + 1)[1:-1].astype(float)
