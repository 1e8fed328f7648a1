import zipfile
from pathlib import Path

import numpy as np
import pytest

from repcam.bundle.clips import read_clips
from repcam.loading import load_model
from repcam.sources.file import read_video
from repcam.training import migrate
from repcam.training.teach import teach
from tests.rig.training import events

KEPT = Path(__file__).parents[2] / "bundles"
OLD = KEPT / "format-1.bundle"


def test_format_1_loads_as_a_new_build_of_its_clips_would():
    recipe, clips = read_clips(OLD)
    loaded, built = load_model(OLD), teach(clips, recipe).model
    assert loaded.recipe == built.recipe and loaded.recipe.phases
    np.testing.assert_array_equal(loaded.classifier.members, built.classifier.members)
    assert loaded.classifier.radii == pytest.approx(built.classifier.radii, abs=0.03)


@pytest.mark.parametrize("cause", ["too many clips", "no traces"])
def test_format_1_works_as_stored_where_it_cannot_be_retrained(tmp_path, monkeypatch, caplog, cause):
    with zipfile.ZipFile(OLD) as old, zipfile.ZipFile(path := tmp_path / "old.bundle", "w") as new:
        for part in old.namelist():
            if not (cause == "no traces" and part.startswith("traces")):
                new.writestr(part, old.read(part))
    monkeypatch.setattr(migrate, "MOST_CLIPS", 5 if cause == "too many clips" else 6)
    model = load_model(path)
    assert [activity.radius for activity in model.activities] == [0.9196, 0.9204]
    assert "build it again" in caplog.text
    stops = events(read_video(KEPT / "scene.mp4"), model)[1::2]
    assert [(stop.activity, stop.count) for stop in stops] == [("sawing", 8), ("hammering", 9)]
