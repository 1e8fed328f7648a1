"""`repcam teach`, and what its bundle then counts."""

import pytest
from click.testing import CliRunner

from benchmarks.scenes.mechanisms import STROKE, Slider, sliding
from repcam.commands.cli import repcam
from repcam.cycles.parameters import SEED_LIKENESS
from repcam.errors import InputError
from repcam.events import Cycle
from repcam.loading import load_model
from repcam.pipeline import Pipeline
from repcam_tools.scenes import write_video

FPS = 25


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("teach") / "press.mp4"
    write_video(path, sliding([Slider(STROKE, [2, 4])], FPS), FPS)
    return path


@pytest.fixture(scope="module")
def model(video):
    bundle = video.with_suffix(".bundle")
    assert teach(video, bundle, "--cycle 2-2.8").exit_code == 0
    return load_model(bundle)


def teach(video, bundle, more):
    return CliRunner().invoke(
        repcam, ["teach", str(video), "-o", str(bundle), "--name", "press", *more.split()]
    )


def counted(model, slider):
    pipeline = Pipeline(model)
    events = [event for frame in sliding([slider], FPS, seed=3) for event in pipeline.feed(frame)]
    return [event.activity for event in [*events, *pipeline.finish("shutdown")] if isinstance(event, Cycle)]


@pytest.mark.parametrize(("cycles", "period_s"), [(1, 0), (8, 0.8), (8, 1.5), (8, 4)])
def test_one_shown_cycle_counts_at_any_pace(model, cycles, period_s):
    assert counted(model, Slider(STROKE, [2 + period_s * n for n in range(cycles)])) == ["press"] * cycles


@pytest.mark.parametrize("pace", [0.6, 1.8, 3, 6])
def test_the_shown_cycle_keeps_its_name_when_the_stroke_itself_is_quicker_or_slower(model, pace):
    stroke = [(pace * s, x) for s, x in STROKE]
    assert counted(model, Slider(stroke, [2 + 0.81 * pace * n for n in range(25)])) == ["press"] * 25


def test_cycles_that_are_marked_a_third_off_still_count(tmp_path, monkeypatch):
    monkeypatch.setattr("repcam.cycles.parameters.WORTH_FITTING", 2)  # so that the search cannot step in
    slider = Slider(STROKE, [0.81 * n for n in range(20)])
    write_video(video := tmp_path / "press.mp4", sliding([slider], FPS), FPS)
    marks = "--cycle 0.81-1.38 --cycle 1.38-2.67"
    assert teach(video, bundle := tmp_path / "press.bundle", marks).exit_code == 0
    assert counted(load_model(bundle), slider) == ["press"] * 20


def test_it_says_when_the_bundle_misses_a_marked_cycle(tmp_path):
    odd = Slider(STROKE, [8], (110, 20), degrees=90)
    write_video(video := tmp_path / "press.mp4", sliding([Slider(STROKE, [2, 4, 6]), odd], FPS), FPS)
    marks = "--cycle 2-2.8 --cycle 4-4.8 --cycle 6-6.8"
    assert "marked" not in teach(video, tmp_path / "a.bundle", marks).output
    assert "counts 3 of the 4 marked" in teach(video, tmp_path / "b.bundle", f"{marks} --cycle 8-8.8").output


def test_other_work_is_turned_away(model):
    assert not counted(model, Slider(STROKE, [2 + 1.5 * n for n in range(8)], (110, 20), degrees=90))


def test_other_work_in_its_place_starts_nothing_and_teaches_it_nothing(model):
    pipeline = Pipeline(model)
    askew = sliding([Slider(STROKE, [2 + 1.5 * n for n in range(12)], degrees=50)], FPS)
    assert not [event for frame in askew for event in pipeline.feed(frame)]
    (shown,) = (kept for kept in pipeline.memory.kept if kept.is_shown)
    assert shown.template.likeness == SEED_LIKENESS


def test_what_a_zone_had_found_in_its_place_is_forgotten(model):
    unaided = Pipeline(None)
    frames = list(sliding([Slider(STROKE, range(2, 8))], FPS))
    assert [event for frame in frames for event in unaided.feed(frame)] and unaided.memory.kept
    taught = Pipeline(model, memory=unaided.memory)
    assert not any(map(taught.feed, frames[:5])) and [kept.is_shown for kept in taught.memory.kept] == [True]


def test_showing_a_cycle_again_mends_its_name(video, tmp_path):
    teach(video, bundle := tmp_path / "b.bundle", "--cycle 2-2.8")
    assert "which knows stamp." in teach(video, bundle, "--cycle 1.9-2.9 --add --name stamp").output
    teach(video, bundle, "--cycle 4-4.8 --add --name stamp")
    assert len(load_model(bundle).lessons) == 2


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("--cycle 0.2-1.5", "nothing moves in --cycle 0.2-1.5"),
        ("--cycle 2-3 --cycle 5.5-6.5", "nothing moves in --cycle 5.5-6.5"),
        ("--cycle 6-9", "lasts 6.8 s, so --cycle 6-9 lies outside it"),
        ("--cycle 3-2", "must end after it begins"),
        ("--cycle 2-3 --cycle 2.5-3.5", "overlap"),
    ],
)
def test_a_wrong_span_is_refused_with_the_cause(video, tmp_path, more, cause):
    refusal = teach(video, tmp_path / "b.bundle", more).exception
    assert isinstance(refusal, InputError) and cause in str(refusal)
    assert not list(tmp_path.iterdir())
