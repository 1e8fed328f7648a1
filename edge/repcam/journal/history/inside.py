"""The facts of what went on inside a cycle."""

from collections.abc import Iterator
from typing import get_args

from repcam.config.schema import ZoneConfig
from repcam.events import REPEATING, Cycle, Oddity
from repcam.journal.history.facts import EXTRA, Fact, Kind, with_extras

ODDITIES = get_args(Oddity)
SET_REPS, SET_S = 100, 180.0
"""A longer bout is a run of work, and no set."""


def facts_inside(cycle: Cycle, fact: Fact, zone: ZoneConfig, bout_s: float) -> Iterator[Fact]:
    """`fact` is the cycle's own, and `bout_s` how long its bout has lasted."""
    inside, series = cycle.inside, fact.series
    if inside.why:
        why = sum(1 << ODDITIES.index(one) for one in inside.why)
        yield fact._replace(kind=Kind.ODD, length=with_extras(fact.length, why))
    for place, name in enumerate(inside.planned if inside.steps else ()):
        own = [step for step in inside.steps or () if step.name == name]
        # A cycle begins anew after a stoppage, whose time is not the step's.
        stood_s = sum(step.waiting_s for step in own if step.began_t < cycle.began_t <= step.ended_t)
        seconds = sum(step.ended_t - step.began_t for step in own) - stood_s
        waiting = EXTRA * (sum(step.waiting_s for step in own) - stood_s) / (seconds or 1)
        kind = Kind.STEP if own else Kind.LEFT_OUT
        yield Fact(series.of_step(place, name), kind, fact.ended, with_extras(round(1000 * seconds), waiting))
    if zone.has_sets and cycle.count <= SET_REPS and not inside.planned:
        # Unnamed work in a drawn zone is most likely a machine's.
        is_set = (
            bout_s <= SET_S
            and zone.parts_per_cycle == 1
            and (cycle.activity != REPEATING or not zone.is_a_place)
        )
        out_s, held_s, _ = inside.rep or (0, 0, 0)
        seconds = sum(inside.rep or ()) or fact.length / 1000
        shares = (EXTRA * part / (seconds or 1) for part in (out_s, held_s))
        length = with_extras(round(1000 * seconds), 100 * cycle.size, *shares)
        yield fact._replace(kind=Kind.REP_OF_SET if is_set else Kind.REP, length=length)
