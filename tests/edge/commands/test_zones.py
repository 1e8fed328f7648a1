"""`count --config` and `run --cycles` on a hall with a press and a belt."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from repcam.commands.cli import repcam
from repcam.sources.file import read_video
from repcam_tools.scenes import Camera, machine, write_video
from repcam_tools.scenes.belt import Belt
from tests.rig.footage import FPS, timed
from tests.rig.training import events

CAMERA = Camera(width=160, height=120, fps=FPS)
ZONES = [
    {"name": "press", "right": 0.5, "cycle_s": 1.2},
    {"name": "belt", "left": 0.5, "line": [0.75, 0.7, 0.75, 0.3]},
]


@pytest.fixture(scope="module")
def config(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hall")
    press = machine(1, 5, 0, CAMERA, rest_s=1)
    belt = [frame.luma for frame in Belt(items=6, camera=CAMERA, direction_deg=180).scene()]
    left = [frame.luma for frame in press]
    left += left[-1:] * (len(belt) - len(left))
    write_video(folder / "hall.mp4", timed(map(np.hstack, zip(left, belt, strict=True))), FPS)
    (folder / "config.yaml").write_text(json.dumps({"source": "hall.mp4", "zones": ZONES}))
    return folder / "config.yaml"


def test_count_and_run_agree_and_each_cycle_is_marked(config):
    marked = config.with_name("marked.mp4")
    result = CliRunner().invoke(
        repcam, ["count", "--config", str(config), "--json", "--annotate", str(marked)]
    )
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(line["zone"], line["count"], line["totals"]) for line in lines] == [
        ("press", 5, {"repeating": 5}),
        ("belt", 6, {"leftward": 6}),
    ]

    command = [sys.executable, "-m", "repcam", "run", "--config", config, "--cycles"]
    printed = [json.loads(line) for line in subprocess.check_output(command).splitlines()]
    pictures = [(frame.t, frame.colour[-20, :, 2].astype(int)) for frame in read_video(marked, colour=True)]
    for line, column in zip(lines, (100, 620), strict=True):
        start, *cycles, stop = (event for event in printed if event["zone"] == line["zone"])
        assert [(one["bout"], one["count"]) for one in cycles] == [
            (start["seq"], n + 1) for n in range(line["count"])
        ]
        assert (stop["began_t"], stop["ended_t"]) == (cycles[0]["began_t"], cycles[-1]["ended_t"])
        red = np.array([row[column : column + 20].mean() for _, row in pictures])
        flashes = [pictures[n + 1][0] for n in np.flatnonzero(np.diff(red) > 25)]
        assert flashes == pytest.approx([one["ended_t"] for one in cycles], abs=0.05)


def test_the_time_that_an_item_takes_to_cross_is_no_pause():
    belt = Belt(items=4, camera=CAMERA)
    (_, left_s), (next_s, _) = belt.crossings_s()[:2]
    _, stop = events(belt.scene(), line=belt.line(), max_pause_s=next_s - left_s + 0.2, min_cycles=2)
    assert (stop.activity, stop.count) == ("rightward", 4)


def test_a_pin_for_an_activity_that_its_zone_cannot_have_is_refused(tmp_path):
    pin = {"pin": 17, "zones": ["belt"], "activities": ["repeating"]}
    (tmp_path / "c.yaml").write_text(json.dumps({"zones": ZONES, "gpio": [pin]}))
    result = CliRunner().invoke(repcam, ["count", "--config", str(tmp_path / "c.yaml"), "a.mp4"])
    assert "its zones report: leftward, rightward" in str(result.exception)


@pytest.mark.parametrize(
    ("zone", "said"),
    [
        ({"line": [0.5, 0.5, 0.5, 0.5]}, "shorter than"),
        ({"line": [0.5, 0, 0.5]}, "a list of 4"),
        ({"line": [160, 0, 160, 240]}, "from 0 to 1"),
        ({"line": [0.5, 0, 0.5, 1], "cycle_s": 2}, "keep one"),
        ({"cycle_s": 3600}, "to 900"),
        ({"line": [0.5, 0, 0.5, 1], "bundle": "a.bundle"}, "takes no `bundle`"),
        ({"line": [0.5, 0, 0.5, 1], "odd_alarm": True}, "takes no `odd_alarm`"),
        (
            {"cycle_s": 5, "bundle": str(Path(__file__).parents[2] / "bundles/format-2.bundle")},
            "this one has none",
        ),
        ({"activities": ["sawing"]}, "has 'sawing'; without a bundle it has only: repeating"),
    ],
)
def test_a_wrong_zone_is_named(tmp_path, zone, said):
    (tmp_path / "c.yaml").write_text(json.dumps({"zones": [{"name": "a"} | zone]}))
    result = CliRunner().invoke(repcam, ["count", "--config", str(tmp_path / "c.yaml"), "a.mp4"])
    assert said in str(result.exception)
