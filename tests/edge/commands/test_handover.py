import pytest

from repcam_tools.scenes import Pause, Work, scripted, write_video
from tests.rig.chips import Chips
from tests.rig.footage import FPS, WORKERS, workshop_bundle
from tests.rig.process import Run


# The first worker sands at about twice the rate of the sawing, and the second does not.
@pytest.mark.parametrize("seed", [WORKERS[0], WORKERS[2]])
def test_sawing_runs_straight_into_sanding_on_a_shared_pin(tmp_path, tmp_path_factory, monkeypatch, seed):
    chips = Chips(tmp_path / "dev", monkeypatch.setattr)
    scene = scripted([Pause(1), Work("sawing", 12), Work("sanding", 20), Pause(4)], seed)
    write_video(tmp_path / "bench.mp4", scene, FPS)
    config = {
        "source": "bench.mp4",
        "bundle": str(workshop_bundle(tmp_path_factory)),
        "gpio": [
            {"pin": 17, "activities": ["sawing", "sanding"], "active_low": True},
            {"pin": 5, "activities": ["sanding"], "mode": "pulse", "pulse_s": 0.005},
        ],
    }
    with Run(tmp_path, config, launcher=["tests.rig.chips", chips.folder]) as daemon:
        assert daemon.process.wait(300) == 0
    assert [(event["activity"], event.get("reason")) for event in daemon.events] == [
        ("sawing", None),
        ("sawing", "changed"),
        ("sanding", None),
        ("sanding", "ended"),
    ]
    assert chips.levels(17) == [1, 0, 1]
    assert sum(chips.levels(5)) == daemon.events[-1]["count"] == pytest.approx(20, abs=2)
