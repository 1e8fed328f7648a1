"""Learns which templates belong to which job, and tells when a zone does the work of another.

A template is tied to a time, and through that to the job of the time. So a start that is corrected later
takes its templates along.
"""

import secrets
from typing import NamedTuple

from repcam.events import Cycle
from repcam.journal.history import clock
from repcam.journal.history.bookings import Booking
from repcam.journal.history.jobs import STEADY_CYCLES
from repcam.journal.history.tables import HistoryTables
from repcam.journal.journal import Journal


class Spell(NamedTuple):
    """Cycles of one template in a row."""

    template: int
    cycles: int
    after: int
    """When the steady work before it had ended; or, if none is known, when it began."""
    ended: int


class Question(NamedTuple):
    job: str
    since: int


class Recognition:
    """One zone's."""

    def __init__(self, journal: Journal, zone: str) -> None:
        self.question: Question | None = None
        self._journal, self._zone = journal, zone
        self._spell: Spell | None = None
        self._judged: object = None

    def add(self, cycle: Cycle) -> None:
        """On the frames' thread."""
        spell, ended = self._spell, clock.now() - round(1000 * (cycle.t - cycle.ended_t))
        length = round(1000 * (cycle.ended_t - cycle.began_t))
        if spell and spell.template == cycle.template:
            self._spell = spell._replace(cycles=spell.cycles + 1, ended=ended)
        elif spell and spell.cycles >= STEADY_CYCLES:  # between the two, so that each keeps its own cycles
            self._spell = Spell(cycle.template, 1, spell.ended + min(length // 2, 1000), ended)
        else:
            self._spell = Spell(cycle.template, 1, spell.after if spell else ended - length, ended)

    def judge(self, job: Booking | None, listed: list[str]) -> None:
        spell = self._spell
        if job and (job.lasts is None or not spell or spell.ended < job.at):
            self.question = self._judged = None
        elif (
            spell
            and spell.cycles >= STEADY_CYCLES
            and self._judged != (key := (spell.template, job and job.id))
        ):
            others = [
                name for name in self._journal.amend(lambda one: self._others(one, job)) if name in listed
            ]
            self.question, self._judged = Question(others[0], spell.after) if others else None, key

    def deny(self) -> None:
        """The job has not changed, so this work is its too."""
        if self.question:
            self._journal.amend(self._learn)
        self.question = None

    def _others(self, tables: HistoryTables, job: Booking | None) -> list[str]:
        """The jobs that this work is known from, unless it is the present one's."""
        assert self._spell
        owners = tables.bookings.jobs_of_template(self._zone, self._spell.template)
        if job and job.name in owners:
            return []
        # Two jobs may look alike, so the first work of a job that is new here is its own.
        if job and not (owners and job.name in tables.bookings.jobs_of_template(self._zone, None)):
            self._learn(tables)
            return []
        return owners

    def _learn(self, tables: HistoryTables) -> None:
        assert self._spell
        at, name = self._spell.ended, str(self._spell.template)
        seen = Booking(secrets.token_hex(8), self._zone, "template", at, name, made=clock.now())
        tables.bookings.add(seen, clock.read_clock())
