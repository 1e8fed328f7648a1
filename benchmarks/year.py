"""Fills a journal with a simulated year of 16 zones at 1 Hz, and times every kind of report on it.

    python -m benchmarks.year FOLDER [DAYS]

Work goes on day and night, in bouts of about five minutes with stoppages of seconds to hours between them.
Each zone has two jobs a day, with six reasons and three entries of scrap.
Each hour goes through the journal's own fold. The last day is left in the log, commit by commit, as on a
device whose clock was never set, and reports are timed before and after it is set. A FOLDER that is already
filled is only timed.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import product
from pathlib import Path

import numpy as np

from repcam.config.load import load_config
from repcam.journal import database
from repcam.journal.history.blocks import Table
from repcam.journal.history.bookings import Booking
from repcam.journal.history.clock import Clock
from repcam.journal.history.facts import PACKED, Fact, Kind, Series
from repcam.journal.history.recut import recut
from repcam.journal.history.tables import Batch
from repcam.journal.ledger import Ledger
from repcam.journal.shifts import DAY, HOUR, Calendar

ZONES, COMMIT_MS = 16, 4000
TRIES = 3  # of each report; the least counts, since other programs only add to it
CONFIG = {
    "zones": [{"name": f"machine {n}", "ideal_cycle_s": 0.95, "parts_per_cycle": 2} for n in range(ZONES)],
    "shop": {},
    "shifts": [
        {"name": "early", "from": "06:00", "to": "14:00", "breaks": [{"from": "10:05", "to": "10:25"}]},
        {"name": "late", "from": "14:00", "to": "22:00", "breaks": [{"from": "18:05", "to": "18:25"}]},
        {"name": "night", "from": "22:00", "to": "06:00", "days": ["mon", "tue", "wed", "thu", "fri"]},
    ],
}


class Machine:
    def __init__(self, seed, began):
        self.rng, self.ahead, self.until, self.cycles = (
            np.random.default_rng(seed),
            np.zeros(0, PACKED),
            began,
            0,
        )

    def facts(self, until):
        """Its cycles up to this time."""
        while self.until < until:
            more, rng = np.zeros(20_000, PACKED), self.rng
            more["kind"], more["length"] = rng.random(len(more)) < 1 / 300, rng.normal(1000, 50, len(more))
            steps = more["length"].copy()
            steps[more["kind"] == 1] += 2000 + rng.lognormal(9, 1.5, (more["kind"] == 1).sum()).astype(int)
            more["ended"] = self.until + steps.cumsum()
            self.ahead, self.until = np.append(self.ahead, more), more["ended"][-1]
        due, self.ahead = np.split(self.ahead, [self.ahead["ended"].searchsorted(until)])
        self.cycles += len(due)
        return due


def book(file, config, day):
    """Before the day is folded, as the operator would."""
    rng = np.random.default_rng(day)
    for zone in config.zones:
        for place, at in enumerate((day + rng.integers(0, DAY, 11)).tolist()):
            own, reason = (f"{rng.integers(1 << 62):x}", zone.name), config.shop.reasons[rng.integers(8)]
            if place < 2:
                one = Booking(*own, "job", at, f"job {rng.integers(50)}", 4, 0.9, lasts=600_000)
            elif place < 8:
                one = Booking(
                    *own, "reason", at, reason.name, is_planned=reason.planned, lasts=300_000, may_last=DAY
                )
            else:
                one = Booking(*own, "scrap", at, config.shop.scrap_reasons[rng.integers(4)], 5)
            file.history.bookings.add(one._replace(login="operator", made=at), Clock("boot", 0, True))
            for edge in (at, at + one.lasts) if one.kind == "job" and at < day + HOUR else ():
                recut(file.history, zone.name, edge)


def fill(folder, config, days):
    now = time.time_ns() // 1_000_000
    began, calendar = now - days * DAY, Calendar(config.shifts)
    machines = [Machine(seed, began) for seed in range(ZONES)]
    with database.creating(folder / database.NAME):
        pass
    with closing(database.Database(folder / database.NAME, writable=True)) as file:
        numbers = [
            [file.history.number(Series.of(zone, one)) for one in ("", "repeating")] for zone in config.zones
        ]

        def facts(since, until):
            parts = []
            for (zone, work), machine in zip(numbers, machines, strict=True):
                (cycles := machine.facts(until))["series"] = work
                seen = np.array(
                    [(zone, Kind.SEEN, since, 0), (zone, Kind.SEEN, until, until - since)], PACKED
                )
                parts += [seen[:1], cycles, seen[1:]]
            return np.concatenate(parts)

        for day in range(began, now - DAY, DAY):
            file.link.execute("BEGIN")
            book(file, config, day)
            file.history.fold((facts(hour, hour + HOUR) for hour in range(day, day + DAY, HOUR)), calendar)
            file.link.execute("COMMIT")
        series, clock = file.history.series(), Clock("boot", 0, False)
        file.link.execute("BEGIN")
        for at in range(now - DAY, now, COMMIT_MS):
            noted = [Fact(series[one], *rest) for one, *rest in facts(at, at + COMMIT_MS).tolist() if rest[2]]
            file.history.save(Batch(1, clock, at, noted, (), calendar))
        file.link.execute("COMMIT")
        ledger = Ledger()
        for zone, machine in zip(config.zones, machines, strict=True):
            ledger.zone(zone.name).totals["repeating"] = machine.cycles
        file._history_pages = database.used_pages(file.link)
        file.save(ledger, (), 0)


def describe(folder):
    """Returns the total of all cycles."""
    with closing(database.Database(folder / database.NAME, writable=False)) as file:
        query = (
            "SELECT kind, total(size) / 1e6, (max(began) - min(began)) / 86400000 FROM blocks GROUP BY kind"
        )
        for kind, size, days in file.link.execute(query):
            print(f"{Table(kind).name.lower()}: {size:.1f} MB for {days} days")
        print(f"log: {file.link.execute('SELECT total(length(facts)) / 1e6 FROM log').fetchone()[0]:.1f} MB")
        total = sum(sum(zone.totals.values()) for zone in file.ledger().zones.values())
    print(f"the file: {(folder / database.NAME).stat().st_size / 1e6:.0f} MB for {total:,} cycles")
    return total


def report(folder, *arguments):
    """Its output and its CPU time, the interpreter's start included."""
    command = [sys.executable, "-m", "repcam", "report", "--config", folder / "config.yaml", *arguments]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        command, env=os.environ | {"STATE_DIRECTORY": str(folder)}, capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(folder, days="365"):
    os.environ["TZ"] = "Europe/Berlin"
    time.tzset()
    (folder := Path(folder)).mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps(CONFIG))
    if not (folder / database.NAME).exists():
        fill(folder, load_config(folder / "config.yaml"), int(days))
    print("With a day in the log:")
    time_reports(folder)
    with tempfile.TemporaryDirectory() as name:
        shutil.copytree(folder, name, dirs_exist_ok=True)
        set_clock(Path(name))
        print("With the clock set:")
        time_reports(Path(name))


def set_clock(folder):
    calendar = Calendar(load_config(folder / "config.yaml").shifts)
    with closing(database.Database(folder / database.NAME, writable=True)) as file:
        (now,) = file.link.execute("SELECT max(at) FROM log").fetchone()
        for _ in range(100):
            file.save(file.ledger(), (), 0, Batch(1, Clock("boot", 0, True), now, (), (), calendar))


def time_reports(folder):
    total, sums, worst_s = describe(folder), set(), 0
    periods = [], *(["--by", by] for by in ("day", "shift", "job", "hour"))
    forms = [], ["--json"], ["--csv"], ["--html", folder / "report.html"]
    others = [["--list", what] for what in ("stoppages", "sets", "reasons")] + [
        ["--since", "1d", *forms[-1]],
        ["--list", "activities", "--by", "hour", "--csv"],
    ]
    for arguments in [by + form for by, form in product(periods, forms)] + others:
        output, cpu_s = min((report(folder, *arguments) for _ in range(TRIES)), key=lambda run: run[1])
        print(f"{cpu_s:.2f} s  report {' '.join(map(str, arguments))}")
        worst_s = max(worst_s, cpu_s)
        if "--json" in arguments:
            lines = list(map(json.loads, output.splitlines()))
            keys = "cycles", "parts", "stops", "running_s", "stopped_s", "planned_stop_s"
            sums.add(tuple(round(sum(line[key] for line in lines)) for key in keys))
    print(f"the slowest took {worst_s:.2f} s; sums: {sums}")
    assert len(sums) == 1 and sums.pop()[0] == total


if __name__ == "__main__":
    main(*sys.argv[1:])
