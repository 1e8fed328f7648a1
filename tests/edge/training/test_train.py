import numpy as np
import pytest
from msgspec.structs import replace

from repcam.clip.answer import classify_trace, describe_windows
from repcam.motion.tracer import trace_frames
from repcam.recognition.naming import Namer
from repcam.recognition.recipe import DEFAULT, PAPER
from repcam.training.examples import choices
from repcam.training.folds import split
from repcam.training.train import train
from repcam_tools import scenes
from repcam_tools.scenes import Empty, Stand, WalkIn, WalkOut, Work
from tests.rig import training

COLOUR = scenes.Camera(width=160, height=120, colour=True)


@pytest.mark.parametrize("recipe", [DEFAULT, replace(PAPER, filter="lee")], ids=["default", "paper"])
def test_run_and_build_give_the_same_features_for_the_same_window(recipe, monkeypatch):
    frames = list(scenes.workshop("sawing", 15, 0, COLOUR))
    example = training.example("sawing", frames, recipe)
    model, choice, _ = train([example], recipe)
    live, seen = {}, Namer._seen

    def spy(self, trace, window):
        live[window] = (evidence := seen(self, trace, window)).features
        return evidence

    monkeypatch.setattr(Namer, "_seen", spy)
    training.events(frames, model)
    built = describe_windows(choices(recipe)[choice], example.clip.trace, list(live))
    assert len(live) > 2 and built.any()
    np.testing.assert_array_equal(list(live.values()), built)


def test_the_published_recipe_starts_long_before_its_512_frames():
    clips = [
        training.example(name, scenes.workshop(name, 6, seed, COLOUR), PAPER)
        for name in ("hammering", "sawing")
        for seed in range(4)
    ]
    start, stop = training.events(scenes.scripted([Work("sawing", 9)], 50, COLOUR), train(clips, PAPER).model)
    assert (start.activity, stop.count) == ("sawing", 9) and start.t * 25 < 128


def test_walking_and_idling_at_both_ends_are_left_out_of_a_training_clip():
    steps = Empty(2), WalkIn(), Stand(1), Work("sawing", 8), Stand(1), WalkOut(), Empty(2)
    scene = scenes.scripted(steps, 50, training.SMALL)
    wholes, (truth,) = training.example("sawing", scene).work.wholes, scene.bouts
    assert (wholes[0].start_s, wholes[-1].end_s) == pytest.approx((truth.start_s, truth.end_s), abs=0.6)


def test_classify_tells_idle_unknown_and_a_class_apart():
    model = training.model("hammering", "sawing")
    clips = [
        scenes.still(2, 50),
        *(scenes.workshop(name, 7, 50, training.SMALL) for name in ("paint_roller", "sawing")),
    ]
    traces = [trace_frames(clip) for clip in clips]
    assert [classify_trace(model, trace).activity for trace in traces] == ["idle", "unknown", "sawing"]
    assert all(classify_trace(model, trace, closed_set=True).activity in model.classes for trace in traces)


def test_no_fold_splits_a_group_or_two_copies_of_a_clip():
    clips = training.examples("sawing") + training.examples("hammering")
    grouped = [one._replace(clip=one.clip._replace(group=f"person {i % 4}")) for i, one in enumerate(clips)]
    for examples, step in ((grouped, 4), (clips + clips, 8)):
        tests = [test for _, test in split(examples, 3)]
        assert sorted(i for test in tests for i in test) == list(range(len(examples)))
        assert all((i + step) % len(examples) in test for test in tests for i in test)
