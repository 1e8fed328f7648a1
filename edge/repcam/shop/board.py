"""Each zone's present job, and its figures for the shift, as the sinks and the page show them."""

from pathlib import Path

from repcam.config.schema import Config, ZoneConfig
from repcam.journal.history import clock
from repcam.journal.history.bookings import Booking
from repcam.journal.shifts import DAY, HOUR, Calendar, day_around
from repcam.shop.glance import Glance, line_of
from repcam.shop.stoppages import pieces_of
from repcam.sinks.state import ShopState


class Board:
    def __init__(self, folder: Path, config: Config) -> None:
        self._folder, self._config, self._calendar = folder, config, Calendar(config.shifts)
        self._earlier: dict[str, tuple[object, float]] = {}

    def forget(self, zone: str) -> None:
        """After an entry, which may be for an earlier day."""
        self._earlier.pop(zone, None)

    def read(self) -> dict[str, ShopState]:
        """Between two shifts, the figures are those of the last."""
        this, last = self._calendar.this_and_last(now := clock.now())
        shift = this or last
        since, until = (shift.began, shift.ended) if shift else day_around(now)
        # A job may last for months. Its parts before this time are read once, as no late cycle adds to them.
        first = (since - HOUR) // DAY * DAY
        glance, states = Glance(self._folder, self._config, self._config.zones, first, now), {}
        for zone in self._config.zones:
            history = glance.history(zone, since, min(until, now + 1))
            line, job = line_of(history), history.jobs.last
            states[zone.name] = ShopState(
                job=job and job.name,
                changeover=bool(job and job.lasts is None),
                parts_per_cycle=job.parts if job else zone.parts_per_cycle,
                ideal_cycle_s=job.ideal_cycle_s if job else zone.ideal_cycle_s,
                quantity=job and job.quantity,
                job_parts=job and round(self._job_parts(glance, zone, job, first), 3),
                shift=shift and shift.name,
                oee=line.oee,
                availability=line.availability,
                performance=line.performance,
                quality=line.quality,
                good_parts=line.good_parts,
                scrap=line.scrap,
                target_parts=line.target_parts,
                blind_s=round(line.blind_s),
                waiting=sum(one.is_waiting for one in pieces_of(history)),
            )
        return states

    def _job_parts(self, glance: Glance, zone: ZoneConfig, job: Booking, first: int) -> float:
        parts = line_of(glance.history(zone, min(max(job.at, first), glance.now), glance.now + 1)).good_parts
        if job.at >= first:
            return parts
        if self._earlier.get(zone.name, (None, 0))[0] != (job.id, first):
            earlier = Glance(self._folder, self._config, [zone], job.at, glance.now)
            self._earlier[zone.name] = (
                (job.id, first),
                line_of(earlier.history(zone, job.at, first)).good_parts,
            )
        return parts + self._earlier[zone.name][1]
