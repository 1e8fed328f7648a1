import re
from functools import partial

import pytest

from repcam.errors import InputError
from repcam_tools.commands.study import NAMES
from repcam_tools.study import takes
from repcam_tools.study.experiments import EXPERIMENTS


def tables(printed):
    """{title: {row: figures}}"""
    return {
        title.rpartition(" (")[0]: {
            label: list(map(float, cells)) for label, *cells in map(partial(re.split, r"  +"), rows)
        }
        for title, _, _, *rows in map(str.splitlines, printed.split("\n\n")[:-1])
    }


def test_every_experiment_gives_tables_and_plots(repcam, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(takes, "Workshop", partial(takes.Workshop, ("hammering", "sanding"), 2, 1, 1.5))
    clips = folder({f"{name}/{p}.mp4": f"{name}/{p}.mp4" for name in ("hammering", "sawing") for p in "ab"})
    found = tables(
        repcam("study", clips, "--groups", "^.", "--sample", 1, "--report", tmp_path / "study.html")
    )

    assert tuple(EXPERIMENTS) == NAMES
    assert len(found) == (tmp_path / "study.html").read_text().count("<img") == 11
    assert found["1D function by filter"]["default location"][0] == 1
    assert len(found["Camera angles"]["default"]) == 9
    zoom = found["Zoom of the trajectory"]
    assert len(set(zoom["paper direction"])) == len(set(zoom["paper location / maximum"])) == 1
    assert len(set(zoom["paper location"])) > 1


def test_swapped_labels_score_nothing_since_no_clip_is_tested_on_itself(repcam, folder, tmp_path):
    swapped = {"x/a.mp4": "sawing/a.mp4", "y/a.mp4": "hammering/a.mp4"}
    swapped |= {"y/b.mp4": "sawing/b.mp4", "x/b.mp4": "hammering/b.mp4"}
    arguments = "--groups", "^.", "--only", "classifiers", "--report", tmp_path / "study.html"
    radius_based, neighbours, _, average_link = tables(repcam("study", folder(swapped), *arguments))[
        "Classifiers"
    ]["default"]
    assert radius_based == neighbours == average_link == 0


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (["sawing/a.mp4", "sawing/b.mp4"], "fewer than two"),
        (["sawing/a.mp4", "hammering/a.mp4"], "too few clips"),
    ],
)
def test_too_little_to_study_is_refused(repcam, folder, tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        repcam(
            "study", folder({n: n for n in names}), "--only", "time-shift", "--report", tmp_path / "s.html"
        )
