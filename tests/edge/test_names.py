"""Names through the whole pipeline, on rendered work that the models never saw."""

import cv2
import numpy as np
import pytest

from repcam.clip.answer import classify_trace
from repcam.motion.tracer import trace_frames
from repcam.pipeline import Pipeline
from repcam.recognition.naming import Namer
from repcam.recognition.recipe import DEFAULT
from repcam.training.train import train
from repcam_tools import scenes
from repcam_tools.scenes import Pause, Stand, Work
from tests.rig import training
from tests.rig.training import SMALL, events

KNOWN = ("hammering", "sawing")


def script(*steps, seed=50):
    return scenes.scripted(steps, seed, SMALL)


def stops(frames, model, **zone):
    return [(stop.activity, stop.count) for stop in events(frames, model, **zone)[1::2]]


def with_a_fan(frames):
    for frame in frames:
        luma = frame.luma.copy()
        cv2.circle(luma, (128, 22), 15, 190, -1)
        for blade in range(3):
            angle = 2 * np.pi * (1.1 * frame.t + blade / 3)
            cv2.line(
                luma, (128, 22), (round(128 + 14 * np.cos(angle)), round(22 + 14 * np.sin(angle))), 40, 3
            )
        yield frame._replace(luma=luma)


def with_a_mirror(frames):
    for frame in frames:
        luma = frame.luma.copy()
        luma[20:92, 115:] = cv2.resize(frame.luma[:, 30:105][:, ::-1], (45, 72), interpolation=cv2.INTER_AREA)
        yield frame._replace(luma=luma)


@pytest.mark.parametrize("beside", [with_a_fan, with_a_mirror])
def test_another_mover_does_not_hide_the_work(beside):
    assert stops(beside(script(Stand(1), Work("sawing", 10))), training.model(*KNOWN)) == [("sawing", 10)]


def test_named_work_takes_over_from_an_unknown_mover_with_all_its_cycles():
    scene = with_a_fan(script(Stand(8), Work("sawing", 10), Pause(3)))
    found = stops(scene, training.model(*KNOWN), unknown=True)
    assert found[0][0] == "unknown" and [stop for stop in found if stop[0] != "unknown"] == [("sawing", 10)]


@pytest.mark.parametrize("cycles", [3, 8])
def test_a_refused_name_does_not_cost_the_count(cycles):
    scene, model = script(Work("paint_roller", cycles), Pause(4)), training.model(*KNOWN)
    assert stops(scene, model) == []
    assert stops(scene, model, unknown=True) == [("unknown", cycles)]


def test_a_zone_reports_only_its_own_activities():
    scene, model = script(Work("sawing", 8)), training.model(*KNOWN)
    assert stops(scene, model, activities=("hammering",)) == []
    assert stops(scene, model, activities=("hammering",), unknown=True) == [("unknown", 8)]


def test_untaught_work_that_follows_is_counted_neither_by_run_nor_by_classify():
    scene, model = script(Work("sawing", 12), Work("paint_roller", 6)), training.model(*KNOWN)
    ((name, count),), answer = stops(scene, model), classify_trace(model, trace_frames(scene))
    assert (answer.activity, answer.count.cycles) == (name, count) == ("sawing", pytest.approx(12, abs=1))


def test_one_take_teaches_the_next_bout_before_the_same_camera_and_no_other_work():
    model = train([training.example("sawing", script(Work("sawing", 10, 1.3)))], DEFAULT).model
    assert stops(script(Stand(1), Work("sawing", 8, 1.5)), model) == [("sawing", 8)]
    assert [stops(script(Work(other, 8)), model) for other in ("hammering", "paste_brush")] == [[], []]


def test_each_rhythm_is_explained_whether_it_started_or_not():
    pipeline = Pipeline(training.model(*KNOWN))
    for frame in script(Work("paint_roller", 5), Pause(4), Work("sawing", 8)):
        pipeline.feed(frame)
    refused, *later = pipeline.explanations()
    (started,) = (one for one in later if one.name)
    assert (refused.name, refused.cycles) == (None, 5) and refused.radii > 1
    assert (started.name, started.nearest) == ("sawing", "sawing") and started.radii < 1


def test_a_named_bout_outlasts_a_ragged_spell_but_not_the_work():
    ragged = [Work("sawing", 1, hertz) for hertz in (0.8, 2.2, 1.0, 1.9, 0.9)]
    scene = script(
        Work("sawing", 6, 1.4), *ragged, Work("sawing", 6, 1.4), Stand(0.3), scenes.WalkOut(), scenes.Empty(2)
    )
    _, stop = events(scene, training.model(*KNOWN))
    assert stop.activity == "sawing" and stop.t - scene.bouts[-1].end_s < 2.5


def test_a_fan_that_runs_through_the_lessons_is_not_what_is_learned():
    lessons = [with_a_fan(script(Stand(2), Work("sawing", 10), seed=seed)) for seed in range(3)]
    model = train([training.example("sawing", lesson) for lesson in lessons], DEFAULT).model
    assert stops(with_a_fan(script(Stand(6), Work("sawing", 10))), model) == [("sawing", 10)]


def test_an_activity_that_travels_starts_and_stops_with_no_cycles():
    def walk(seed):
        return scenes.scripted(
            [scenes.WalkIn(4), Stand(2)], seed, scenes.Camera(width=320, height=120, fps=15)
        )

    model = train([training.example("walking", walk(seed)) for seed in range(3)], DEFAULT).model
    assert stops(walk(50), model) == [("walking", 0)]


def test_with_no_bundle_a_large_slow_mover_takes_over_from_a_small_quick_one():
    pipeline = Pipeline(None)
    for frame in scenes.machine(0.5, 10, 50, SMALL, rest_s=5):
        luma, left = frame.luma.copy(), round(135 + 4 * np.sin(2 * np.pi * 2.3 * frame.t))
        luma[8:16, left : left + 6] = 250
        pipeline.feed(frame._replace(luma=luma))
        if round(frame.t, 2) in (4.8, 24):
            assert pipeline.status.cadence_hz == pytest.approx(2.3 if frame.t < 5 else 0.5, rel=0.1)


def test_a_bout_stops_when_its_rhythm_turns_into_work_that_is_not_reported(monkeypatch):
    judge = Namer.judge

    def refusing_later(namer, trace, *windows, **options):
        decision = judge(namer, trace, *windows, **options)
        return decision._replace(name="unknown") if trace.times[-1] > 8 else decision

    monkeypatch.setattr(Namer, "judge", refusing_later)
    _, stop = training.events(script(Work("sawing", 30, 1.3)), training.model(*KNOWN))
    assert stop.t < 14
