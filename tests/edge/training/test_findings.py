import functools

import pytest

from benchmarks.scenes.compression import starve
from repcam.bundle.clips import Clip
from repcam.motion.tracer import trace_frames
from repcam.recognition.recipe import DEFAULT
from repcam.training.examples import make_example
from repcam.training.validate import BUILD_FOLDS
from repcam.training.verdict.findings import find
from repcam.training.verdict.scores import likely_range
from repcam.training.verdict.trial import run_trial
from repcam_tools import scenes
from repcam_tools.verdict.clip_map import lay_out
from repcam_tools.verdict.terminal import in_text

CAMERA = scenes.Camera(width=160, height=120, fps=15)


def example(frames, name):
    return make_example(Clip(name, name.partition("/")[0], trace_frames(frames)), DEFAULT)


@functools.cache
def work(activity, seed):
    return example(scenes.workshop(activity, 5, seed, CAMERA), f"{activity}/{seed}")


def five(activity):
    return [work(activity, seed) for seed in range(5)]


def filed(one, activity):
    return one._replace(clip=one.clip._replace(name=f"{activity}/was {one.clip.name}", activity=activity))


def trial_of(examples):
    return run_trial(examples, DEFAULT, BUILD_FOLDS)


def advice(findings, kind):
    return [(item.activities, item.clips) for item in findings.advice if item.kind == kind]


def test_clean_clips_are_good_and_need_no_advice():
    findings = find(trial_of(five("hammering") + five("sawing")))
    assert (findings.grade, findings.advice) == ("good", [])
    assert (findings.started, findings.untaught_named) == (1, 0)
    assert [score.answers for score in findings.classes] == [{"hammering": 5}, {"sawing": 5}]
    rows = [line.split() for line in in_text(findings).splitlines()[-2:]]
    assert [row[:8] for row in rows] == [
        ["1", "5", ".", ".", "5/5", "5/5", "5/5", "hammering"],
        ["2", ".", "5", ".", "5/5", "5/5", "5/5", "sawing"],
    ]


def test_a_wrong_label_is_pointed_out_and_lies_outside_its_circle():
    trial = trial_of([*five("hammering"), *five("sawing"), filed(work("sawing", 5), "hammering")])
    assert advice(find(trial), "mislabelled") == [(["hammering", "sawing"], ["hammering/was sawing/5"])]
    centres, dots, _ = lay_out(trial.model, trial.outcomes)
    reaches = {dot.outcome.example.clip.name: abs(dot.place - centres[dot.outcome.truth]) for dot in dots}
    assert reaches["hammering/was sawing/5"] > 1
    assert max(reaches[dot.outcome.example.clip.name] for dot in dots if dot.is_right) < 1


def test_one_activity_under_two_names_looks_alike():
    twins = [filed(work("sawing", seed), "cutting") for seed in range(5, 10)]
    findings = find(trial_of(five("hammering") + five("sawing") + twins))
    assert [names for names, _ in advice(findings, "alike")] == [["cutting", "sawing"]]
    assert findings.grade in ("fair", "poor")
    assert findings.untaught_named > 0.5 and advice(findings, "names_readily")


def test_a_copy_in_another_encoding_is_found_and_not_tested_against_its_original():
    frames = starve(scenes.workshop("sawing", 5, 0, CAMERA), key_interval=100, bits_per_pixel=0.5)
    findings = find(trial_of([*five("hammering"), work("sawing", 0), example(frames, "sawing/copy")]))
    assert advice(findings, "duplicate") == [(["sawing"], ["sawing/0", "sawing/copy"])]
    assert [score.tested for score in findings.classes] == [5, 0]


def test_clips_and_classes_without_a_rhythm_are_named():
    def once(seed, name):
        return example(scenes.scripted([scenes.Work("planing", 1, 0.5)], seed, CAMERA), name)

    walking = scenes.scripted([scenes.WalkIn(3)], 0, scenes.Camera(width=320, height=120, fps=15))
    odd = [
        example(scenes.still(2, 0, CAMERA), "sawing/line\nbreak"),
        once(0, "sawing/once"),
        once(1, "pushing/1"),
        example(walking, "walking/0"),
    ]
    findings = find(trial_of(five("sawing") + odd))
    assert advice(findings, "still") == [([], ["sawing/line\nbreak"])]
    assert advice(findings, "no_rhythm") == [([], ["sawing/once"])]
    assert advice(findings, "never_starts") == [(["pushing"], [])]
    assert advice(findings, "travels") == [(["walking"], [])]
    assert advice(findings, "few_clips") == [(["pushing", "walking"], [])]
    assert findings.grade == "unproven" and r"'sawing/line\nbreak'" in in_text(findings)


def test_ignored_clips_are_scored_apart_from_the_accuracy():
    ignored = [filed(one, "_ignore") for one in [*five("hammering")[:3], work("sawing", 7)]]
    findings = find(trial_of(five("sawing") + ignored))
    assert findings.accuracy.clips == 5
    assert [(score.name, score.named, score.tested) for score in findings.classes][-1] == ("_ignore", 3, 4)
    assert advice(findings, "not_ignored") == [(["sawing"], ["_ignore/was sawing/7"])]


def test_the_likely_range_is_wilsons():
    assert likely_range(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)
    assert likely_range(3, 3) == pytest.approx((0.4385, 1), abs=1e-4)


def test_clips_that_are_named_whole_but_start_nothing_are_not_good():
    def once(seed):
        steps = scenes.Stand(1), scenes.Work("planing", 1, 0.5), scenes.Stand(1)
        return example(scenes.scripted(steps, seed, CAMERA), f"planing/{seed}")

    findings = find(trial_of([once(seed) for seed in range(5)]))
    assert (findings.accuracy.within_radius, findings.started, findings.grade) == (1, 0, "poor")
    assert advice(findings, "never_starts") == [(["planing"], [])] and not advice(findings, "unusual")
