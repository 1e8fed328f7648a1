"""`repcam report` on twenty rendered minutes of three machines, against each cycle's true start."""

import json
import subprocess
import sys
from itertools import pairwise

import numpy as np

ZONES = [
    {"name": "press", "right": 0.32},
    {"name": "lathe", "left": 0.33, "right": 0.66},
    {"name": "pack", "left": 0.67, "cycle_s": 15},
]


def test_parts_stoppages_and_alarms(tmp_path, real_clips):
    cases = real_clips.parent / "cases"
    (tmp_path / "c.yaml").write_text(json.dumps({"zones": [zone | {"down_after_s": 60} for zone in ZONES]}))
    command = [sys.executable, "-m", "repcam", "report", "--config", tmp_path / "c.yaml", "--json"]
    output = subprocess.check_output([*command, "--source", cases / "factory.mp4"])
    truth = json.loads((cases / "factory.json").read_text())
    for zone, line in zip(truth, map(json.loads, output.splitlines()), strict=True):
        starts = [np.ravel(cycle)[0] for cycle in truth[zone]]
        cycle_s = np.median(np.diff(starts))
        stood = np.array(
            [(last + cycle_s, then) for last, then in pairwise(starts) if then - last > 2 * cycle_s]
        )
        found = np.array([(one["began_t"], one["ended_t"]) for one in line["stoppages"]])
        alarms = [(one["alarm"], one["began_t"]) for one in line["alarms"]]
        print(
            zone,
            line["parts"],
            "of",
            len(starts),
            found.tolist(),
            stood.round(1).tolist(),
            alarms,
            line["drift_s"],
        )
        assert abs(line["parts"] - len(starts)) <= 1
        assert found.shape == stood.shape and np.abs(found - stood).max() <= cycle_s
        assert [alarm for alarm, _ in alarms] == ["stopped"] + ["slow"] * (zone == "press")
