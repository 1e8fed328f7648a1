"""Measures what a day writes to the journal's disk.

    python -m benchmarks.card_wear FOLDER [ZONES] [idle]

Each zone works for 24 hours at 1 Hz, in bouts of a minute, with a broker that takes each cycle; or with
`idle` it stands all day. The real journal makes each commit that such a day would, without the waits between
them. FOLDER must be new, and on the kind of file system in question.
"""

import random
import sys
from pathlib import Path

from repcam.config.schema import Config, ZoneConfig
from repcam.events import Cycle, Start, Stop
from repcam.journal import database
from repcam.journal.committer import SAVE_EVERY_S
from repcam.journal.history import clock
from repcam.journal.journal import Journal
from repcam.journal.store import Store


def written():
    fields = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
    return int(fields["wchar"]), int(fields["write_bytes"])


def main(folder, zones="1", idle=""):
    t, wall_clock, rng = 0, clock.read_clock()._replace(is_set=True), random.Random(0)
    clock.since_boot, clock.read_clock = lambda: 1000 * t, lambda: wall_clock
    journal, before = Journal(Store(Path(folder)), "0123abcd"), written()
    ends = {f"machine {zone}": 0.0 for zone in range(int(zones))}
    journal.adopt(Config(zones=tuple(ZoneConfig(name=name) for name in ends)))
    sink, saved_at = journal.cursor("mqtt", lambda: None, lasting=True, cycles=True), 0
    for t in range(86_400):
        journal.see(t)
        for zone, name in enumerate(() if idle else ends):
            into, began_t, ends[name] = (t + 7 * zone) % 60, ends[name], t - rng.uniform(0, 0.1)
            journal.record([Cycle("repeating", name, t, began_t, ends[name], into)])
            if into in (0, 59):
                stop = Stop("ended", "repeating", name, t, 60.0, 60, 1.0, t - 60.0, t)
                journal.record([stop if into else Start("repeating", name, t, 0.9, 1.0, t)])
                journal._committer.commit()
                sink.place, saved_at = journal.position, t
        if t - saved_at >= SAVE_EVERY_S:
            journal._committer.commit()
            saved_at = t
    journal.close()
    handed, stored = ((after - first) / 1e6 for first, after in zip(before, written(), strict=True))
    size = Path(folder, database.NAME).stat().st_size / 1e6
    print(
        f"{journal.seq} events; {handed:.0f} MB written, {stored:.0f} MB in whole blocks; file {size:.1f} MB"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
