"""Kills the daemon at seeded moments while a real broker comes and goes. REPCAM_KILLS sets how often."""

import json
import os
import random
import time

import pytest

from tests.rig import wait_for
from tests.rig.journals import stored_ledger
from tests.rig.process import Run

KILLS = int(os.environ.get("REPCAM_KILLS", 8))
SEEDS = range(int(os.environ.get("REPCAM_KILL_SEEDS", 1)))


def total(folder):
    if not (folder / "journal.db").exists():
        return 0
    return sum(sum(zone.totals.values()) for zone in stored_ledger(folder).zones.values())


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kill_costs_no_printed_event_and_at_most_5_s_of_counts(tmp_path, broker, listener, seed):
    rng, state, witness = random.Random(seed), tmp_path / "state", tmp_path / "counted"
    config, launcher = {"mqtt": broker.settings}, ["tests.rig.quick_camera", tmp_path]
    printed, stored, worst_s = [], 0, 0.0

    def daemon():
        witness.write_text("")
        env = {"STATE_DIRECTORY": str(state), "SEED": str(rng.random())}
        return Run(tmp_path, config, launcher=launcher, env=env, echo=False)

    def switch_broker():
        if broker.process.poll() is None:
            broker.process.terminate()  # killed, it would itself forget messages that it had taken
            broker.process.wait()
        else:
            broker.start()

    with daemon() as run:  # compiles the kernels
        run.wait_for_event("stop")
        assert run.stop() == 0
        printed, stored = run.events, total(state)
    for _ in range(KILLS):
        with daemon() as run:
            if rng.random() < 0.8:  # otherwise the kill may fall within the start
                run.wait_for(lambda: "ready" in run.log)
            for _ in range(2):
                time.sleep(rng.choice([0.3, 1, 1, 4]) * rng.random())
                if rng.random() < 0.25:
                    switch_broker()
            assert run.process.poll() is None, run.log
            run.process.kill()
            killed_at = time.monotonic()
        printed += run.events
        kept, stored = total(state) - stored, total(state)
        for at, added in map(str.split, witness.read_text().splitlines()):
            if (kept := kept - int(added)) < 0:
                worst_s = max(worst_s, killed_at - float(at))
        assert kept <= 0 and worst_s < 5

    if broker.process.poll() is not None:
        broker.start()
    with daemon() as run:
        run.wait_for(lambda: run.events and run.events[-1] in listener.events)
        assert run.stop() == 0
        printed += run.events
    wait_for(lambda: printed[-1] in listener.events)
    heard, numbers = listener.events, [event["seq"] for event in printed]
    assert [event["seq"] for event in heard] == list(range(1, numbers[-1] + 1))
    assert numbers == sorted(set(numbers)) and all(heard[event["seq"] - 1] == event for event in printed)
    assert [event["event"] for event in heard] == ["start", "stop"] * (len(heard) // 2)
    assert sum(event.get("count", 0) for event in heard) == total(state)
    cycles = [json.loads(line) for line in dict.fromkeys(listener.payloads("cycle"))]
    assert [(cycle["bout"], cycle["count"]) for cycle in cycles] == [
        (stop["bout"], n + 1) for stop in heard[1::2] for n in range(stop["count"])
    ]
    for by in ([], ["--by", "hour"], ["--by", "day"]):
        lines = run.repcam("report", "--json", *by).stdout.splitlines()
        assert sum(json.loads(line)["cycles"] for line in lines) == total(state)
    print(f"{KILLS} kills, {len(heard)} events, {total(state)} cycles; oldest count lost: {worst_s:.2f} s")
