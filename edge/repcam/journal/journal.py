"""Numbers events, commits them, and only then lets the sinks have them.

The frame thread changes nothing but memory. A thread of the journal's own commits each start and stop at
once, and the cycles between them every few seconds. If a commit fails, the events go out all the same and
wait in memory for the disk. They then take their numbers from the clock, in milliseconds, since a later run
cannot learn from the disk which numbers this one used. The history goes into the same commits as the totals,
so the two agree after any kill.
"""

import logging
import threading
import time
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Mapping
from copy import deepcopy
from datetime import UTC, datetime
from operator import attrgetter

from repcam.config.schema import Config
from repcam.events import Alarm, Cycle, Event, Start, Stop, Uncounted
from repcam.journal.cursor import Cursor
from repcam.journal.entry import Entry, Fields, Numbers, fields_of
from repcam.journal.history import clock
from repcam.journal.history.keeper import Keeper, Period
from repcam.journal.identity import adopt_zones
from repcam.journal.ledger import Ledger
from repcam.journal.store import Store

SAVE_EVERY_S = 4.0  # with the commit's own time, a power cut then costs under 5 s of counts
MAX_IN_MEMORY = 10_000
STALL_S = 10.0
_CLOSE_S = 5.0
_POSITION = attrgetter("position")

log = logging.getLogger(__name__)


class Journal:
    def __init__(self, store: Store | None, device: str) -> None:
        """With no `store`, it begins at nothing and leaves nothing."""
        self._store, self._device, self._ledger = store, device, Ledger()
        self._history = Keeper()
        self._pending: deque[Fields] = deque(maxlen=MAX_IN_MEMORY)  # not yet numbered
        self._interrupted: list[Fields] = []  # stops that an earlier run owes
        self._recent: list[Entry] = []
        self._saved_totals: dict[str, dict[str, int]] = {}
        self._renames = 0
        self._cursors: dict[str, Cursor] = {}
        self._loaded, self._saved_until, self._least_seq = False, 0, 0
        self._only_stored_until = 0  # later events are in memory
        self._busy_since: float | None = None
        self._urgent = self._closing = False
        self._changed = threading.Condition()
        if store:
            self._load(store)
            self._recount(store)
        self._thread = threading.Thread(target=self._keep_saved, name="journal", daemon=True)

    def start(self) -> None:
        """Once the sinks have their cursors, as a bout that the last run left open now gets its stop."""
        self._thread.start()

    @property
    def seq(self) -> int:
        return self._ledger.numbers.seq

    @property
    def position(self) -> int:
        return self._ledger.numbers.position

    @property
    def settled(self) -> bool:
        """Whether each event so far has its number."""
        with self._changed:
            return not self._pending and self._busy_since is None

    @property
    def crowded(self) -> bool:
        """Whether a sink is so far behind that its events will soon be dropped from memory."""
        place = min((cursor.place for cursor in list(self._cursors.values())), default=self.position)
        return self.position - place + len(self._pending) > MAX_IN_MEMORY // 2

    def health(self) -> tuple[str, str | None]:
        """ok, stalled, unwritable, damaged or faulty, and the cause in words."""
        if (since := self._busy_since) is not None and time.monotonic() - since > STALL_S:
            return "stalled", "the disk does not answer, so events wait; replace the card"
        if self._store and self._store.failure:
            return "unwritable", self._store.failure
        if self._store and self._store.damage:
            return "damaged", self._store.damage
        if self._store and self._store.bug:
            return "faulty", self._store.bug
        return "ok", None

    def record(self, events: Iterable[Event | Alarm], notes: Mapping[str, str] | None = None) -> None:
        """`notes` go into the same commit as the events."""
        now = datetime.now(UTC)
        with self._changed:
            self._ledger.notes |= notes or {}
            for event in events:
                if not isinstance(event, Alarm):
                    self._count(event, now)
                if isinstance(event, Cycle | Alarm):
                    self._history.add(event)
                if isinstance(event, Cycle) and not any(one.takes_cycles for one in self._cursors.values()):
                    continue
                if len(self._pending) == self._pending.maxlen:
                    log.warning("the journal's disk does not keep up; dropping the oldest events")
                self._pending.append(fields_of(event, self._device, now))
                # A commit for each cycle would wear out a card, so cycles wait for the next that is due.
                self._urgent |= not isinstance(event, Cycle) or not self._store
            if self._urgent:
                self._changed.notify_all()

    def counts(self, zone: str) -> tuple[dict[str, int], int]:
        """Its totals, and the count of its last bout."""
        with self._changed:
            record = self._ledger.zones.get(zone)
            return (dict(record.totals), record.last_count) if record else ({}, 0)

    def made(self, zone: str, period: Period) -> tuple[int, float] | None:
        """Its cycles and parts; None if there is no such shift."""
        with self._changed:
            return self._history.made(zone, period)

    def saved_totals(self, zone: str) -> dict[str, int] | None:
        """Those that would outlast a power cut; None while the disk cannot be read."""
        return self._saved_totals.get(zone, {}) if self._loaded or not self._store else None

    def see(self, t: float | None, hidden: Collection[str] = ()) -> None:
        """The time of a good frame, several times a second, or None once the camera is blind."""
        with self._changed:
            self._history.recorder.see(t, hidden)

    def add_uncounted(self, work: Uncounted) -> None:
        with self._changed:
            self._history.recorder.add_uncounted(work)

    def adopt(self, config: Config) -> list[tuple[str, str]]:
        """Returns the old and new name of each zone that was renamed."""
        with self._changed:
            self._history.adopt(config, renames := adopt_zones(self._ledger, config.zones))
            for old, new in renames:
                moved = Counter(self._saved_totals.pop(old, {}))
                self._saved_totals[new] = dict(moved + Counter(self._saved_totals.get(new)))
            self._renames += len(renames)
            self._urgent |= bool(renames or config.shifts)  # a shift's count is read after a commit
            self._changed.notify_all()
        return renames

    def note(self, key: str) -> str:
        return self._ledger.notes.get(key, "")

    def set_note(self, key: str, value: str) -> None:
        with self._changed:
            self._ledger.notes[key] = value

    def skip_past(self, seq: int) -> None:
        """For a number that a sink knows to have been used."""
        with self._changed:
            self._least_seq = max(self._least_seq, seq + 1)

    def cursor(self, sink: str, ring: Callable[[], object], *, lasting: bool, cycles: bool = False) -> Cursor:
        """A `lasting` sink resumes where its last run ended."""
        with self._changed:
            place = self._ledger.places.setdefault(sink, self.position) if lasting else self.position
            cursor = self._cursors[sink] = Cursor(self.entries, ring, cycles, place)
            return cursor

    def keep_sinks(self, sinks: Collection[str]) -> None:
        """Any other is forgotten, unless events still wait for it."""
        with self._changed:
            self._note_places()
            self._cursors = {name: cursor for name, cursor in self._cursors.items() if name in sinks}
            places = self._ledger.places.items()
            self._ledger.places = {name: at for name, at in places if name in sinks or at < self.position}

    def entries(self, after: int, limit: int) -> list[Entry]:
        with self._changed:
            first = bisect_right(self._recent, after, key=_POSITION)
            recent = self._recent[first : first + limit]
            in_memory_from = self._recent[0].position if self._recent else self.position + 1
            if not self._store or after >= self._only_stored_until:
                return recent
        stored = self._store.entries(after, in_memory_from, limit)
        return [] if stored is None else [*stored, *recent][:limit]

    def flush(self) -> None:
        with self._changed:
            self._urgent = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: self.settled or not self._thread.is_alive(), _CLOSE_S)

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        if self._thread.is_alive():
            self._thread.join(_CLOSE_S)
        elif self._store:
            self._store.close()

    def _count(self, event: Event, now: datetime) -> None:
        zone = self._ledger.zone(event.zone)
        if isinstance(event, Stop):
            zone.last_count, zone.open_bout = event.count, None
        else:
            zone.open_bout = fields_of(_stop_after(event, zone.open_bout), self._device, now)
        if isinstance(event, Cycle):
            zone.totals[event.activity] = zone.totals.get(event.activity, 0) + 1

    def _recount(self, store: Store) -> None:
        with self._changed:
            spans = list(self._history.periods().values())
            if not (self._history.must_recount and self._loaded):
                return
        if (stored := store.count_cycles(spans)) is not None:
            with self._changed:
                self._history.recount(stored)

    def _load(self, store: Store) -> None:
        if (stored := store.load()) is None:
            with self._changed:  # beyond whatever is stored, should it be readable later
                self._ledger.numbers.position = self.position or 1000 * _clock_ms()
            self.skip_past(_clock_ms())
            return
        if store.damage or store.follows_unsaved_run:
            self.skip_past(_clock_ms())
        # A write shows a bad disk at once. On one, each restart would end the same bouts again.
        stored.notes["runs"] = str(int(stored.notes.get("runs", 0)) + 1)
        stored.numbers.seq = max(stored.numbers.seq, self._least_seq - 1)
        is_writable = store.save(stored, (), stored.numbers.position) is not None
        with self._changed:
            # A run that could not save may have printed these stops itself.
            for zone in stored.zones.values() if not store.follows_unsaved_run else ():
                if zone.open_bout:
                    zone.last_count = zone.open_bout["count"]
                    self._interrupted.append(zone.open_bout | {"recovered": True})
            if is_writable:
                self._end_interrupted()
            self._ledger.add(stored)
            self._saved_totals = {name: dict(zone.totals) for name, zone in stored.zones.items()}
            self._loaded = True
            self._saved_until = self._only_stored_until = stored.numbers.position

    def _end_interrupted(self) -> None:
        with self._changed:
            self._pending += self._interrupted
            self._urgent, self._interrupted = self._urgent or bool(self._interrupted), []

    def _keep_saved(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(lambda: self._urgent or self._closing, SAVE_EVERY_S)
                closing, self._busy_since = self._closing, time.monotonic()
            if self._store and not self._loaded:
                self._load(self._store)
            self._commit()
        if self._store:
            self._store.close()

    def _commit(self) -> None:
        wall_clock = clock.read_clock()
        with self._changed:
            history = self._history.take(wall_clock, is_last=self._closing)
            self._note_places()
            events, ledger, self._urgent = list(self._pending), deepcopy(self._ledger), False
            self._pending.clear()
            renames = self._renames
            unsaved = self._recent[bisect_right(self._recent, self._saved_until, key=_POSITION) :]
        entries, dropped = ledger.numbers.give(events, self._least_seq), 0
        pruned: int | None = 0
        for name, zone in ledger.zones.items():
            if zone.open_bout:
                zone.open_bout["bout"] = ledger.numbers.bouts.get(name)
        if store := self._store:
            pruned = (
                store.save(ledger, unsaved + entries, self._saved_until, history) if self._loaded else None
            )
            if pruned is None:
                ledger.numbers = deepcopy(self._ledger.numbers)
                entries = ledger.numbers.give(events, max(self._least_seq, _clock_ms()))
                if history:
                    with self._changed:
                        self._history.put_back(history)
            else:
                self._saved_until, dropped = ledger.numbers.position, pruned
                self._end_interrupted()
                self._recount(store)
        with self._changed:  # a zone that was renamed meanwhile has taken its totals along
            if pruned is not None and renames == self._renames:
                self._saved_totals = {name: zone.totals for name, zone in ledger.zones.items()}
        self._release(entries, ledger.numbers, dropped)

    def _release(self, entries: list[Entry], numbers: Numbers, dropped: int) -> None:
        """`dropped` is the newest position that the disk no longer has."""
        with self._changed:
            self._recent += entries
            self._ledger.numbers = numbers
            needless = min((cursor.place for cursor in self._cursors.values()), default=0)
            needless = min(needless, self._saved_until) if self._store else needless
            excess = max(
                len(self._recent) - MAX_IN_MEMORY, bisect_right(self._recent, needless, key=_POSITION)
            )
            if excess > 0:
                forgotten = self._recent[excess - 1].position
                dropped = forgotten if forgotten > self._saved_until else dropped
                self._only_stored_until = min(forgotten, self._saved_until)
                del self._recent[:excess]
            self._busy_since = None
            self._changed.notify_all()
            cursors = list(self._cursors.items())
        for name, cursor in cursors:
            if cursor.place < dropped:
                cursor.overrun = True
                log.warning("the journal is full; dropping the oldest events that wait for %s", name)
            if entries:
                cursor.ring()

    def _note_places(self) -> None:
        for name in self._ledger.places.keys() & self._cursors.keys():
            self._ledger.places[name] = self._cursors[name].place


def _stop_after(event: Start | Cycle, so_far: Fields | None) -> Stop:
    began_t = so_far["began_t"] if so_far and isinstance(event, Cycle) else event.began_t
    count, ended_t = (event.count, event.ended_t) if isinstance(event, Cycle) else (0, event.t)
    duration_s = max(ended_t - began_t, 0.0)
    cadence_hz = count / duration_s if count and duration_s else None
    return Stop(
        "shutdown", event.activity, event.zone, event.t, duration_s, count, cadence_hz, began_t, ended_t
    )


def _clock_ms() -> int:
    return time.time_ns() // 1_000_000
