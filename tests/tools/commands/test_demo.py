import json

import cv2
import pytest

from repcam.errors import InputError
from repcam_tools.demo import footage
from repcam_tools.demo.comparison import compare
from repcam_tools.demo.steps import run_demo
from repcam_tools.scenes import Bout, video


def test_a_small_demo_builds_runs_and_names_its_scene(tmp_path, capfd, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    monkeypatch.setattr(video, "map_on_cores", map)
    monkeypatch.setattr(footage, "CLIP_S", 4.0)
    run_demo(tmp_path, 0, tmp_path / "demo.png", ["sanding"])
    printed, imports = capfd.readouterr()
    assert "repcam_tools.verdict" in imports and "matplotlib" not in imports  # that is for --report alone
    assert "is rendered" in printed and "1 of 1 bouts had one start with the right name" in printed
    start, stop = map(json.loads, (tmp_path / "events.jsonl").read_text().splitlines())
    assert start["activity"] == "sanding"
    assert stop["count"] == pytest.approx(footage.unseen_scene(["sanding"], 0).bouts[0].cycles, abs=1)
    assert cv2.imread(str(tmp_path / "demo.png")).shape == (540, 640, 3)


def test_the_comparison_shows_every_kind_of_failure():
    truth = [Bout(name, 20 * i, 20 * i + 10, 10) for i, name in enumerate("abcde")]
    reported = [("a", 2, 12, 10), ("b", 22, 32, 13), ("a", 42, 52, 10), ("d", 62, 64, 4), ("d", 66, 72, 5)]
    events = [
        json.dumps({"activity": name, "t": t, "count": count})
        for name, start, stop, count in [*reported, ("e", 95, 99, 3)]
        for t in (start, stop)
    ]
    *rows, summary = compare(truth, events)
    assert rows[-2].endswith("missed") and rows[-1].split() == ["nothing", "e", "95.0", "99.0", "3"]
    assert [word for word in summary.replace(".", "").split() if word.isdigit()] == ["2", "5", "1", "1"]


def test_a_folder_in_use_is_not_written_to(repcam, tmp_path):
    (tmp_path / "workshop.bundle").write_text("mine")
    with pytest.raises(InputError, match="new or empty folder"):
        repcam("demo", "--keep", tmp_path)
