"""Checks each entry against the config and the history, and books it in the journal once."""

import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec

from repcam.config.load import folded
from repcam.config.schema import Config, JobConfig, ShopConfig, ZoneConfig
from repcam.errors import ConflictError, InputError
from repcam.journal.history import clock
from repcam.journal.history.bookings import HOLDS_MS, REACH_MS, Booking
from repcam.journal.history.changeovers import settle_changeovers
from repcam.journal.history.jobs import FAR
from repcam.journal.history.recut import recut
from repcam.journal.history.tables import HistoryTables
from repcam.journal.journal import Journal
from repcam.journal.shifts import DAY, MINUTE, Calendar, local
from repcam.reports.query import parse_time
from repcam.shop.entries import CorrectionEntry, Entry, JobEntry, ReasonEntry, ScrapEntry
from repcam.shop.glance import recent_history
from repcam.shop.stoppages import made_at, pieces_of

_SKEW_MS = MINUTE  # by which the sender's clock may be ahead


class Desk:
    """For one thread at a time."""

    def __init__(self, journal: Journal, folder: Path, config: Config) -> None:
        self._journal, self._folder, self._config = journal, folder, config
        self._shop = config.shop or ShopConfig()

    def enter(self, entry: Entry, login: str) -> tuple[Booking, bool]:
        """Returns once it is on the disk: what is booked under its id, and whether that is new."""
        digest, now = zlib.crc32(msgspec.json.encode([type(entry).__name__, entry])), clock.now()
        if known := self._journal.amend(lambda tables: tables.bookings.find(entry.id)):
            if known.digest != digest:
                raise ConflictError(f"Another entry has the id {entry.id!r}, so this one was not taken.")
            return known, False
        zone, note = find_zone(self._config, entry.zone), entry.note.strip()
        booking = Booking(entry.id, zone.name, "job", _time_of(entry, now), None, note=note)
        booking = booking._replace(login=login, made=now, digest=digest)
        match entry:
            case JobEntry():
                return self._change_jobs(lambda tables: self._start(tables, entry, booking)), True
            case ReasonEntry():
                booking = self._explaining(entry, zone, booking)
            case ScrapEntry():
                reason = _listed(entry.reason, self._shop.scrap_reasons, "reason for scrap")
                booking = booking._replace(kind="scrap", name=reason, parts=entry.parts)
            case CorrectionEntry():
                booking = booking._replace(kind="correction", parts=entry.parts)
        if booking.kind != "reason" and entry.at is None:
            history = recent_history(self._folder, self._config, zone, now)
            booking = booking._replace(at=made_at(history, Calendar(self._config.shifts), now))
        self._journal.amend(lambda tables: tables.bookings.add(booking, clock.read_clock()))
        return booking, True

    def withdraw(self, wanted: str) -> Booking:
        def change(tables: HistoryTables) -> Booking:
            if not (booking := _recent(tables, wanted)).is_withdrawn:
                tables.bookings.withdraw(wanted)
                if booking.kind == "job":
                    settle_changeovers(tables, booking.zone, booking.at - 1, clock.now())
            return booking._replace(is_withdrawn=True)

        return self._change_jobs(change)

    def settle(self, job: Booking) -> None:
        """Ends its changeover, if steady cycles have come."""

        def change(tables: HistoryTables) -> Booking | None:
            settle_changeovers(tables, job.zone, job.at + 1, clock.now())
            return tables.bookings.find(job.id)

        if self._journal.amend(change) != job:
            self._journal.recount()

    def _change_jobs(self, change: Callable[[HistoryTables], Booking]) -> Booking:
        booking = self._journal.amend(change)
        self._journal.recount()
        return booking

    def _start(self, tables: HistoryTables, entry: JobEntry, booking: Booking) -> Booking:
        old = _recent(tables, entry.replaces) if entry.replaces else None
        if old:
            if (old.kind, old.zone, bool(old.is_withdrawn)) != ("job", booking.zone, False):
                raise ConflictError("That start has been changed meanwhile, or is not this zone's.")
            booking = booking._replace(at=old.at) if entry.at is None else booking
            tables.bookings.withdraw(old.id)
        first, last = sorted((booking.at, old.at if old else booking.at))
        # Either would make another job the present one, which no one means.
        near = tables.bookings.between("job", booking.zone, first, last + 1)
        if old and (
            passed := [
                one for one in near if ((one.at, one.made) <= (old.at, old.made)) != (one.at <= booking.at)
            ]
        ):
            raise InputError(f"That would pass the start at {_shown(passed[0].at)}. Correct that one first.")
        if not (old or entry.at) and (
            later := tables.bookings.between("job", booking.zone, last + _SKEW_MS, FAR)
        ):
            raise InputError(
                f"The device's clock reads {_shown(booking.at)}, but the last job began at "
                f"{_shown(later[-1].at)}. Set the clock, or take that start back."
            )
        booking = self._with_numbers(entry, old, booking) if entry.job else booking
        if old:
            tables.bookings.move_before(old, booking.at)
        elif not tables.bookings.between("job", booking.zone, booking.at + 1, FAR):
            tables.bookings.end_reasons(booking.zone, booking.made)
        tables.bookings.add(booking, clock.read_clock())
        recut(tables, booking.zone, booking.at)
        settle_changeovers(tables, booking.zone, first - 1, booking.made)
        return booking

    def _with_numbers(self, entry: JobEntry, old: Booking | None, booking: Booking) -> Booking:
        """They are copied, so that a later edit of the list leaves the past alone."""
        name = (entry.job or "").strip()
        known = next((job for job in self._shop.jobs if folded(job.name) == folded(name)), None)
        if old and old.name and old.ideal_cycle_s and folded(old.name) == folded(name):
            known = JobConfig(old.name, old.ideal_cycle_s, old.parts, int(old.quantity or 0) or None)
        if not (known or (name and entry.ideal_cycle_s)):
            raise InputError(
                f"The job {name!r} is not in the list. Add it there, or give its `ideal_cycle_s`."
            )
        known = known or JobConfig(name, 0)
        return booking._replace(
            name=known.name,
            parts=entry.parts_per_cycle or known.parts_per_cycle,
            ideal_cycle_s=entry.ideal_cycle_s or known.ideal_cycle_s,
            quantity=entry.quantity or known.quantity,
        )

    def _explaining(self, entry: ReasonEntry, zone: ZoneConfig, booking: Booking) -> Booking:
        reasons = {one.name: one.planned for one in self._shop.reasons}
        name = entry.reason and _listed(entry.reason, list(reasons), "reason")
        at, history = booking.at, recent_history(self._folder, self._config, zone, booking.made)
        piece = next((one for one in reversed(pieces_of(history)) if one.began <= at), None)
        if not piece or not (at < piece.ended or piece.is_ongoing):
            raise InputError(f"Zone {zone.name!r} was not in a stoppage at {_shown(at)}.")
        at = at if entry.split else piece.began
        is_planned, lasts = bool(name and reasons[name]), max(piece.ended - at, 1)
        return booking._replace(
            kind="reason",
            at=at,
            name=name,
            is_planned=is_planned,
            lasts=lasts,
            may_last=HOLDS_MS if piece.is_ongoing else lasts,
        )


def find_zone(config: Config, name: str) -> ZoneConfig:
    zones = {zone.name: zone for zone in config.zones}
    return zones[_listed(name, list(zones), "zone")]


def _listed(name: str, names: Sequence[str], what: str) -> str:
    """As the list spells it."""
    if name in names:
        return name
    if len(alike := [one for one in names if folded(one) == folded(name)]) != 1:
        raise InputError(f"There is no {what} {name[:64]!r}. There are: {', '.join(names)}.")
    return alike[0]


def _time_of(entry: Entry, now: int) -> int:
    if (at := parse_time("`at`", entry.at)) is None:
        return now
    if at > now + _SKEW_MS:
        raise InputError(f"{_shown(at)} has not come yet; the device's clock reads {_shown(now)}.")
    if at < now - REACH_MS:
        raise InputError(f"{_shown(at)} is over {REACH_MS // DAY} days ago, too long for an entry.")
    return min(at, now)


def _recent(tables: HistoryTables, wanted: str) -> Booking:
    if not (booking := tables.bookings.find(wanted)) or booking.kind == "template":
        raise InputError(f"There is no entry with the id {wanted[:64]!r}.")
    if not booking.is_withdrawn and booking.at < clock.now() - REACH_MS:
        raise InputError(f"That entry is over {REACH_MS // DAY} days old, and can no longer be changed.")
    return booking


def _shown(ms: int) -> str:
    return f"{local(ms):%Y-%m-%d %H:%M:%S}"
