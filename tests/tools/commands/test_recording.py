import pytest

from repcam.bundle.clips import read_clips
from repcam.commands.cli import repcam
from repcam.errors import InputError
from repcam_tools import scenes

ORDER = ["sawing", "hammering", "sawing", "paint_roller", "hammering", "sawing"]


def test_build_groups_the_bouts_of_one_recording_and_trains_on_those_that_are_named(tmp_path, capsys):
    steps = [step for activity in ORDER for step in (scenes.Stand(4), scenes.Work(activity, 8))]
    scene = scenes.scripted([*steps, scenes.Stand(2)], 5, scenes.Camera(fps=15))
    scenes.write_video(tmp_path / "day.mp4", scene, 15)
    build = ["build", str(tmp_path / "day.mp4"), "-o", str(tmp_path / "day.bundle")]

    with pytest.raises(InputError, match="--name 1="):
        repcam(build, standalone_mode=False)
    assert "Group 3: 1 bout " in capsys.readouterr().err and not (tmp_path / "day.bundle").exists()

    repcam([*build, "--name", "1=sawing", "--name", "2=hammering"], standalone_mode=False)
    clips = read_clips(tmp_path / "day.bundle")[1]
    for clip in clips:
        middle_s = clip.trace.times.mean()
        assert [bout.activity for bout in scene.bouts if bout.start_s < middle_s < bout.end_s] == [
            clip.activity
        ]
    assert len(clips) == 5
