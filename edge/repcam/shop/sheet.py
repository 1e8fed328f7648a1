"""What the operator's screen lists for a zone: its job, and what can still be entered or changed."""

from itertools import chain, pairwise
from pathlib import Path
from typing import Any

from repcam.config.schema import Config, ShopConfig, ZoneConfig
from repcam.journal.history import clock
from repcam.journal.history.bookings import Booking
from repcam.journal.shifts import Calendar, stamp
from repcam.shop.glance import recent_history
from repcam.shop.stoppages import Piece, made_at, pieces_of

_STOPPAGES, _ENTRIES = 100, 20
Json = dict[str, Any]


def read_sheet(folder: Path, config: Config, zone: ZoneConfig) -> Json:
    now, shop = clock.now(), config.shop or ShopConfig()
    history, calendar = recent_history(folder, config, zone, now), Calendar(config.shifts)
    booked, job = history.booked, history.jobs.last
    last_run = {one.name: place for place, one in enumerate(booked.jobs)}
    pieces = [one for one in pieces_of(history) if one.is_down or one.reason]
    entries = sorted(chain(booked.jobs, booked.scrap, booked.corrections), key=lambda one: one.made)
    # Scrap is often counted after its job or its shift has ended.
    ends = [(f"Job {one.name}", after.at, False) for one, after in pairwise(booked.jobs) if one.name][-1:]
    this, last = calendar.this_and_last(now)
    if last:  # between shifts the screen shows its figures, so that is where an entry is looked for
        ends.append(
            (f"Shift {last.name}", last.ended, not this and all(one.at < last.ended for one in booked.jobs))
        )
    return {
        "job": job and described(job),
        "jobs": sorted((one.name for one in shop.jobs), key=lambda name: -last_run.get(name, -1)),
        "reasons": shop.reasons,
        "scrap_reasons": shop.scrap_reasons,
        "asks_reasons": bool(zone.down_after_s),
        "stoppages": [_stoppage(one) for one in reversed(pieces[-_STOPPAGES:])],
        "entries": [described(one) for one in reversed(entries[-_ENTRIES:]) if one.at > history.since],
        "earlier": [
            {
                "name": name,
                "ended": stamp(at),
                "at": stamp(made_at(history, calendar, at - 1)),
                "is_usual": is_usual,
            }
            for name, at, is_usual in ends
            if at > history.since
        ],
    }


def described(booking: Booking) -> Json:
    own: Json = {"parts": booking.parts}
    if booking.kind == "job":
        own = {"parts_per_cycle": booking.parts or None, "ideal_cycle_s": booking.ideal_cycle_s}
        own |= {"quantity": booking.quantity}
    elif booking.kind == "reason":
        own = {"planned": bool(booking.is_planned)}
    names = {key: getattr(booking, key) for key in ("id", "zone", "kind", "name", "note")}
    return names | own | {"at": stamp(booking.at), "withdrawn": bool(booking.is_withdrawn)}


def _stoppage(piece: Piece) -> Json:
    return {
        "began": stamp(piece.began),
        "ended": stamp(piece.ended),
        "at": stamp((piece.began + piece.ended) // 2),
        "ongoing": piece.is_ongoing,
        "duration_s": round(piece.lost_s, 3),
        "reason": piece.reason,
        "waiting": piece.is_waiting,
    }
