import struct

import msgspec

from repcam.sinks.modbus import answer
from repcam.sinks.registers import MOST_ACTIVITIES, MOST_BLOCKS, allot
from repcam.sinks.state import Health, State, ZoneState


def after(*configs, renames=()):
    allotted = {}
    for config in configs:
        allotted = allot(
            msgspec.json.encode(allotted).decode(), renames if config is configs[-1] else (), config
        )
    return {zone: (allotted[zone].address, *allotted[zone].activities) for zone in configs[-1]}


def test_no_register_moves_when_zones_and_activities_come_and_go():
    first = {"a": ["saw"], "b": ["file", "saw", "unknown"], "c": ["up"]}
    assert after(first) == {"a": (100, "saw"), "b": (200, "file", "saw", "unknown"), "c": (300, "up")}
    assert after(first, {"d": ["up"], "c": ["up"], "b": ["drill", "saw", "unknown"]}) == {
        "b": (200, "file", "saw", "unknown", "drill"),
        "c": (300, "up"),
        "d": (400, "up"),
    }


def test_a_renamed_zone_keeps_its_block_and_a_new_one_of_an_old_name_does_not():
    renames = [("a", "a (removed 1)"), ("b", "lathe")]
    assert after({"a": [], "b": []}, {"lathe": [], "a": []}, renames=renames) == {
        "lathe": (200,),
        "a": (300,),
    }


def test_only_when_all_are_taken_is_the_place_of_what_went_first_used_again():
    configs = [{"kept": [f"job {n}"], f"zone {n}": []} for n in range(MOST_BLOCKS)]
    last = after(*configs)
    assert last[f"zone {MOST_BLOCKS - 1}"] == (200,) and last["kept"][0] == 100
    assert len(last["kept"]) == 1 + MOST_ACTIVITIES and f"job {MOST_BLOCKS - 1}" in last["kept"]


def test_a_removed_zone_reads_zeros_and_a_hidden_one_is_not_seen():
    registers = allot('{"gone": {"address": 100, "activities": []}}', (), {"b": ["file", "saw"]})["b"]
    zone = ZoneState("saw", True, 1, 3, 0, 70_000, {"saw": 70_000}, 2, -2, hidden=True, modbus=registers)
    state = State({"b": zone}, Health(True, "ok", 30, 0))

    def read(first, count):
        return struct.unpack(f">{count}H", answer(struct.pack(">BHH", 3, first, count), state)[2:])

    assert read(4, 1) == (2,) and not any(read(100, 100))
    assert read(200, 3) == (0, 1, 2) and read(214, 2) == (0, 0) and read(230, 4) == (0, 0, 1, 4464)
    assert answer(struct.pack(">BHH", 3, 299, 2), state) == b"\x83\x02"
