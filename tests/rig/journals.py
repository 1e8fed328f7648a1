"""Events for a journal, and a look at what one has stored."""

import json
from contextlib import closing, contextmanager

from repcam.events import Cycles, Start, Stop
from repcam.journal import database
from repcam.journal.journal import Journal
from repcam.journal.store import Store


def start(zone="all"):
    return Start("sawing", zone, 1.0, 0.9, 1.5)


def cycles(added, zone="all"):
    return Cycles("sawing", zone, 2.0, added, 4.0, 1.5)


def stop(count, zone="all"):
    return Stop("ended", "sawing", zone, 3.0, 5.0, count, 1.5)


def bout(count, zone="all"):
    return [start(zone), cycles(count, zone), stop(count, zone)]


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
