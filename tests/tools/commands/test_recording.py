import io
import re

import pytest

from repcam.bundle.clips import read_clips
from repcam.commands.cli import repcam
from repcam.errors import InputError
from repcam.training.rhythms import Rhythm
from repcam_tools import scenes
from repcam_tools.training.bout_list import list_group
from repcam_tools.training.bout_names import check, name_bouts, parse

ORDER = ["sawing", "hammering", "sawing", "paint_roller", "hammering", "sawing"]


@pytest.fixture(scope="module")
def day(tmp_path_factory):
    steps = [step for activity in ORDER for step in (scenes.Stand(4), scenes.Work(activity, 8))]
    scene = scenes.scripted([*steps, scenes.Stand(2)], 5, scenes.Camera(fps=15))
    scenes.write_video(video := tmp_path_factory.mktemp("recording") / "day.mp4", scene, 15)
    return video, scene


def test_build_groups_the_bouts_of_one_recording_and_trains_on_those_that_are_named(day, tmp_path, capsys):
    video, scene = day
    build = ["build", str(video), "-o", str(tmp_path / "day.bundle")]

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


@pytest.mark.parametrize("is_asked", [False, True])
def test_single_bouts_are_renamed_or_left_out(day, tmp_path, monkeypatch, capsys, is_asked):
    video, scene = day
    names = ["--name=1.2=filing", "--name=1=sawing", "--name=1.3=-", "--name=2.1-2=hammering"]
    if is_asked:
        slips_and_answers = "idle\n1.2=filing\nsawing\n\n\n1.4=filing\n1.2=filing\n1.3=-\n2.1-2=hammering\n\n"
        typed, names = io.StringIO(slips_and_answers), []
        typed.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", typed)
    repcam(["build", str(video), "-o", str(tmp_path / "day.bundle"), *names], standalone_mode=False)

    found = {
        (place, clip.activity)
        for clip in read_clips(tmp_path / "day.bundle")[1]
        for place, bout in enumerate(scene.bouts)
        if bout.start_s < clip.trace.times.mean() < bout.end_s
    }
    assert found == {(0, "sawing"), (1, "hammering"), (2, "filing"), (4, "hammering")}
    assert "Bouts: 1 sawing, 1 filing, 2 hammering, 2 left out" in capsys.readouterr().err


def test_the_last_name_of_a_bout_holds():
    namings = [parse(text) for text in ("1.2-4, 6=b", "1.4=-", "1=a", "2.1=c=d")]
    assert name_bouts(namings, [6, 2]) == [["a", "b", "b", "-", "a", "b"], ["c=d", "-"]]


@pytest.mark.parametrize(
    "text",
    ["1", "1=", "x=a", "1.=a", "1.2-=a", "0=a", "3=a", "1.0=a", "1.2-999999999=a", "2.3=a", "1.1=idle"],
)
def test_a_name_for_no_bout_is_refused(text):
    with pytest.raises(InputError):
        check(parse(text), [6, 2])


def test_hundreds_of_bouts_are_all_listed_in_few_lines():
    bouts = [Rhythm(60 * n, 60 * n + 25, 10, (0, 0, 1, 1)) for n in range(300)]
    text = list_group(2, bouts, 100)
    assert re.findall(r"(?<!x)2\.(\d+) +\d+:", text) == [str(n) for n in range(1, 301)]
    assert "2.300 4:59:00 10x2.5s" in text
    assert len(text.splitlines()) == 76 and max(map(len, text.splitlines())) <= 100
