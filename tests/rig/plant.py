"""The real journal on a made-up clock, so that days of work take a moment."""

import time
from contextlib import contextmanager
from datetime import datetime

import msgspec

from repcam.config.schema import Config
from repcam.events import Cycle
from repcam.journal.history import clock
from repcam.journal.journal import Journal
from repcam.journal.store import Store
from repcam.reports.build import read_report
from repcam.reports.query import parse_query


def ms(text):
    return round(1000 * datetime.fromisoformat(text).timestamp())


def config_of(**keys):
    return msgspec.convert({"zones": [{"name": "press"}]} | keys, Config)


@contextmanager
def time_zone(monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", name)
        time.tzset()
        yield
    time.tzset()


class Plant:
    """The first zone of the config works when it is told to."""

    def __init__(self, folder, monkeypatch):
        self.folder, self.journal, self.commit_every_s = folder, None, 600
        self.uptime, self.clock, self._committed = 0, clock.Clock("0", 0, True), 0
        monkeypatch.setattr(clock, "since_boot", lambda: self.uptime)
        monkeypatch.setattr(clock, "read_clock", lambda: self.clock)

    def boot(self, at, *, is_set=True, **config):
        self.uptime = self._committed = 30_000
        self.clock = clock.Clock(f"{self.clock.boot}+", ms(at) - self.uptime, is_set)
        self.start(**config)

    def start(self, **config):
        self.journal, self._began = Journal(Store(self.folder), "device"), self.uptime
        self.reload(**config)

    def reload(self, **config):
        self.config = config_of(**config)
        self.journal.adopt(self.config)

    def set_clock(self, to, *, is_set=True):
        self.clock = self.clock._replace(offset=ms(to) - self.uptime, is_set=is_set)

    def commit(self, *, is_last=False):
        self.journal._committer.commit(is_last=is_last)
        self._committed = self.uptime

    def stop(self):
        self.commit(is_last=True)
        self.kill()

    def kill(self):
        self.journal.close()

    def work(self, times, *, late=0, activity="repeating", template=0):
        """One bout, with these cycle times. Its first `late` cycles are told together with the next."""
        held = []
        for count, seconds in enumerate(times, 1):
            began_t = self._t
            self.stand(seconds)
            held.append((began_t, self._t, count))
            if count > late:
                zone = self.config.zones[0].name
                self.tell([Cycle(activity, zone, self._t, *one, template=template) for one in held])
                held = []

    def tell(self, cycles):
        self.journal.record(cycles)

    def stand(self, seconds):
        until = self.uptime + round(1000 * seconds)
        self.journal.see(self._t)
        while self.uptime < until:
            self.uptime = min(self.uptime + 2000, until)
            self.journal.see(self._t)
            if self.uptime - self._committed >= 1000 * self.commit_every_s:
                self.commit()

    def go_blind(self, seconds):
        self.journal.see(None)
        self.uptime += round(1000 * seconds)

    def report(self, by=None, since=None, until=None):
        return read_report(self.folder, self.config, parse_query(since, until, by))

    def lines(self, *arguments, **keys):
        return list(self.report(*arguments, **keys).lines())

    @property
    def _t(self):
        return (self.uptime - self._began) / 1000
