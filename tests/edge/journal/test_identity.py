"""Totals, history and Modbus registers stay with their machine, however its zone is renamed."""

from itertools import pairwise

import msgspec
import pytest

from repcam.sinks.registers import allot
from tests.rig.plant import config_of

PLACES = {"left": {"right": 0.3}, "middle": {"left": 0.35, "right": 0.6}, "right": {"left": 0.7}}
FIRST, LATHE = "press:left lathe:right", "lathe:right"


def zones(text):
    """Each word is a zone's name, place and any `renamed_from`."""
    words = [[*word.split(":"), None] for word in text.split()]
    return [{"name": name, **PLACES[at], "renamed_from": old} for name, at, old, *_ in words]


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (["lathe:left press:right"], {"lathe": (9, 100), "press": (4, 200)}),
        (["lathe:middle:press press:right:lathe"] * 2, {"lathe": (9, 100), "press": (4, 200)}),
        (["press:right"], {"press": (4, 200)}),
        (["press:middle:lathe"], {"press": (4, 200)}),
        ([LATHE, "press:right"], {"press": (4, 200)}),
        (["old:left:press press:middle"] * 2, {"old": (9, 100), "press": (0, 300)}),
        (["press:middle hall:left"], {"press": (9, 100), "hall": (0, 300)}),
        (["ram:left:press", "ram:left:press press:middle", "ram:left:press"], {"ram": (9, 100)}),
        (["press:left ram:middle:press", "ram:middle:press"], {"ram": (9, 100)}),
        ([LATHE, "lathe:left"], {"lathe": (4, 200)}),
        (["ram:left", "press:left"], {"press": (9, 100)}),
    ],
)
def test_an_edit_of_the_zones(plant, edits, expected, restarts):
    note = ""

    def adopt(text):
        nonlocal note
        plant.config = config_of(zones=zones(text))
        names = {zone.name: ("repeating",) for zone in plant.config.zones}
        note = msgspec.json.encode(allotted := allot(note, plant.journal.adopt(plant.config), names))
        return allotted

    plant.boot("2025-03-03 08:00", zones=zones(FIRST))
    adopt(FIRST)
    plant.work([60] * 9)
    adopt("lathe:right press:left")
    plant.work([60] * 4)
    for before, edit in pairwise([FIRST, *edits]):
        if restarts:
            plant.stop()
            plant.start(zones=zones(before))
        allotted = adopt(edit)
    plant.stand(5)
    plant.commit()
    reported = {line.zone: line.cycles for line in plant.lines()}
    for name, (cycles, address) in expected.items():
        totals, today = plant.journal.counts(name)[0], plant.journal.made(name, "today")[0]
        assert (sum(totals.values()), today, reported[name], allotted[name].address) == (
            *[cycles] * 3,
            address,
        )
    assert sum(reported.values()) == 13
    plant.stop()
