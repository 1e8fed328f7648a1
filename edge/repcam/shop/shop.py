"""The shop as the daemon and the page see it: a sink with a thread, which also takes entries."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec.structs import replace

from repcam.config.schema import Activities, Config
from repcam.errors import RepcamError
from repcam.events import Alarm, Cycle, Event
from repcam.journal.history import clock
from repcam.journal.history.bookings import REACH_MS
from repcam.journal.journal import Journal
from repcam.journal.shifts import HOUR, stamp
from repcam.shop.board import Board
from repcam.shop.desk import Desk, find_zone
from repcam.shop.entries import JobEntry, read_entry
from repcam.shop.recognition import Recognition
from repcam.shop.sheet import Json, described, read_sheet
from repcam.sinks.sink import Sink, SinkStatus
from repcam.sinks.state import ShopState

EVERY_S = 5.0
_REST = 30  # times as long as a look took, which keeps a slow board's time for the frames
_GATHER_S = 0.3  # for the journal to take up a change, and for more entries
_WAIT_S, _CLOSE_S = 20.0, 3.0

log = logging.getLogger(__name__)


class Shop(Sink):
    def __init__(self, journal: Journal, folder: Path) -> None:
        self.states: dict[str, ShopState] = {}
        """Empty while the history cannot be read, since old figures must not pass for new ones."""
        self._journal, self._folder, self._fault = journal, folder, ""
        self._lock, self._wake, self._closing = threading.Lock(), threading.Event(), False
        self._recognitions: dict[str, Recognition] = {}
        self._thread = threading.Thread(target=self._keep_up, name="shop", daemon=True)

    def configure(self, config: Config, activities: Activities) -> None:
        self._config, self._desk = config, Desk(self._journal, self._folder, config)
        self._board, self._sheets = Board(self._folder, config), dict[str, tuple[float, Json]]()
        self._recognitions = {
            zone.name: self._recognitions.get(zone.name) or Recognition(self._journal, zone.name)
            for zone in config.zones
        }

    def start(self) -> None:
        """Once the journal has the zones under the config's names."""
        self._wake.set()
        if not self._thread.ident:
            self._thread.start()

    def send(self, event: Event | Alarm) -> None:
        if isinstance(event, Cycle) and event.template and event.zone in self._recognitions:
            self._recognitions[event.zone].add(event)

    def status(self) -> SinkStatus:
        return SinkStatus(fault=self._fault or None)

    def close(self) -> None:
        self._closing = True
        self._wake.set()
        if self._thread.ident:
            self._thread.join(_CLOSE_S)

    def enter(self, kind: str, body: object, login: str) -> tuple[Json, bool]:
        """The entry as it is booked, and whether it is new."""
        with self._turn():
            booking, is_new = self._desk.enter(read_entry(kind, body), login)
            self._changed(booking.zone)
        return described(booking), is_new

    def withdraw(self, wanted: str) -> Json:
        with self._turn():
            self._changed((booking := self._desk.withdraw(wanted)).zone)
        return described(booking)

    def deny_change(self, zone: str) -> None:
        with self._turn():
            self._recognitions[zone := find_zone(self._config, zone).name].deny()
            self._changed(zone)

    def sheet(self, name: str) -> Json:
        with self._turn():
            zone, began = find_zone(self._config, name), time.monotonic()
            if began > self._sheets.get(zone.name, (0, {}))[0]:
                sheet = read_sheet(self._folder, self._config, zone)
                rest_s = _REST * (time.monotonic() - began) * (len(self._sheets) + 1) / 4
                self._sheets[zone.name] = began + max(rest_s, 1), sheet
            return self._sheets[zone.name][1] | {
                "now": stamp(clock.now()),
                "question": self._question(zone.name),
            }

    def look(self) -> None:
        """For the thread, or for a caller that takes its place."""
        jobs, config = {zone: one for zone, one in self._journal.starts().items() if one.name}, self._config
        listed = [job.name for job in config.shop.jobs] if config.shop else []
        for name, recognition in self._recognitions.items():
            if (job := jobs.get(name)) and not config.shop:
                self._desk.enter(JobEntry(id=secrets.token_hex(8), zone=name, job=None), "repcam")
                log.warning("zone %r: job %r has ended, as the config has no `shop`", name, job.name)
            elif job and job.lasts is None:
                self._desk.settle(job)
            recognition.judge(job, listed)
        self.states = {
            name: replace(state, likely_job=(question := self._question(name)) and question["job"])
            for name, state in (self._board.read() if config.shop else {}).items()
        }

    def _question(self, zone: str) -> Json | None:
        """The entry that a yes would make."""
        recognition, start = self._recognitions.get(zone), self._journal.starts().get(zone)
        if not (question := recognition and recognition.question) or (start and start.name == question.job):
            return None
        since = max(question.since, clock.now() - REACH_MS + HOUR)
        if start and since <= start.at:  # no other work has been done since, so that start was a mistake
            return {"job": question.job, "at": stamp(start.at), "replaces": start.id}
        return {"job": question.job, "at": stamp(since)}

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if not self._lock.acquire(timeout=_WAIT_S):
            raise RepcamError("the journal's disk does not answer, so nothing was done")
        try:
            yield
        finally:
            self._lock.release()

    def _changed(self, zone: str) -> None:
        self._sheets.pop(zone, None)
        self._board.forget(zone)
        self._wake.set()

    def _keep_up(self) -> None:
        while not self._closing:
            self._wake.clear()
            began = time.thread_time()
            try:
                with self._lock:
                    self.look()
                self._fault = ""
            except Exception as error:
                if not self._fault:
                    log.warning(
                        "jobs and OEE cannot be read: %s", error, exc_info=not isinstance(error, RepcamError)
                    )
                self.states, self._fault = (
                    {},
                    "jobs and OEE cannot be read from the journal; the log says why",
                )
            self._wake.wait(max(EVERY_S, _REST * (time.thread_time() - began)))
            time.sleep(0 if self._closing else _GATHER_S)
