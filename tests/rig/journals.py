"""Events for a journal, and a look at what one has stored."""

import json
from contextlib import closing, contextmanager

from repcam.events import Cycle, Start, Stop
from repcam.journal import database
from repcam.journal.journal import Journal
from repcam.journal.store import Store


def start(zone="all"):
    return Start("sawing", zone, 1.0, 0.9, 1.5, 0.0)


def cycles(count, zone="all"):
    return [Cycle("sawing", zone, n + 1.5, n, n + 1.0, n + 1) for n in range(count)]


def stop(count, zone="all"):
    return Stop("ended", "sawing", zone, 3.0, 5.0, count, 1.5, 0.0, 5.0)


def bout(count, zone="all"):
    return [start(zone), *cycles(count, zone), stop(count, zone)]


@contextmanager
def opened(folder, marks=()):
    with closing(Journal(Store(folder, marks), "device")) as journal:
        journal.start()
        yield journal


def events(journal, after=0):
    journal.flush()
    return [json.loads(entry.line) for entry in journal.entries(after, 1_000_000)]


def stored_ledger(folder):
    with closing(database.Database(folder / database.NAME, writable=False)) as file:
        return file.ledger()
