"""What is kept to be named, and what a change to a bundle is said to do."""

import functools
import time

import numpy as np
import pytest

from repcam.bundle.clips import read_takes
from repcam.motion.tracer import trace_frames
from repcam.rect import WHOLE_FRAME
from repcam.training.grouping import halves
from repcam.web.teaching import examples as store
from repcam.web.teaching.jobs import Bout, Train
from repcam.web.teaching.worker import work
from repcam.web.traces.episodes import Episode, View
from repcam.web.traces.tape import pack
from tests.rig.page import bench_scene


@functools.cache
def trace(activity, cycles):
    return trace_frames(bench_scene(activity, cycles))


def seen(examples, activity, skipped_s=0.0):
    packed = pack(trace(activity, 12).between(skipped_s, 99))
    examples.add(episode := Episode("bout", "a", View(WHOLE_FRAME), 0, 1, "", trace=packed))
    return episode.id


def grouped(examples, taught=()):
    return [[one.id for one in group] for group in examples.groups(View(WHOLE_FRAME), taught)]


def test_the_first_job_outlasts_a_busy_one_and_a_restart_but_not_a_day(tmp_path, monkeypatch):
    examples = store.Examples(tmp_path)
    first = seen(examples, "hammering")
    for number in range(30):
        seen(examples, "sawing", number / 10)
    (tmp_path / "junk").write_bytes(b"\xff")
    sawing, hammering = grouped(store.Examples(tmp_path))
    assert (len(sawing), hammering, len(list(tmp_path.iterdir()))) == (store.OF_A_KIND, [first], 13)
    assert grouped(store.Examples(tmp_path), [first]) == [sawing]
    assert not examples.groups(View(WHOLE_FRAME, 180), ())
    tomorrow = time.time() + store.KEPT_S + 1
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    examples.expire()
    assert not list(tmp_path.iterdir())


def test_what_is_on_the_screen_can_still_be_named_when_the_store_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST", 3)
    examples = store.Examples(tmp_path)
    shown = [seen(examples, "sawing", number / 10) for number in range(3)]
    grouped(examples)
    seen(examples, "hammering")
    assert all(examples.read(one).trace for one in shown) and len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("sizes", [(1, 1), (5, 1), (4, 4), (9, 3)])
def test_a_mixed_group_is_split_into_its_two_kinds(sizes):
    rng = np.random.default_rng(0)
    kinds = rng.permutation(np.repeat([0, 1], sizes))
    vectors = rng.normal(0, 1, (2, 50))[kinds] + rng.normal(0, 0.4, (len(kinds), 50))
    assert sorted(halves(list(vectors))) == sorted(np.flatnonzero(kinds == kind).tolist() for kind in (0, 1))


def bout(activity, cycles, name=None):
    return Bout(name or activity, pack(trace(activity, cycles)), f"{cycles:012}")


@pytest.fixture(scope="module")
def change(tmp_path_factory):
    old, new = (tmp_path_factory.mktemp("bundles") / name for name in ("old", "new"))
    work(Train(None, str(old), [bout("sawing", 10), bout("sawing", 12), bout("hammering", 12)]))

    def change(**how):
        return work(Train(str(old), str(new), **how)), read_takes(new)

    return change


def test_turning_true_work_away_is_told_as_a_harm_and_other_work_is_not(change):
    true, other = (
        change(add=[bout(activity, 9, "_ignore")], is_correction=True)[0]
        for activity in ("sawing", "sanding")
    )
    assert "Real “sawing” would be missed" in "".join(true.harms)
    assert (other.effects, other.harms) == (["This motion would be turned away."], [])


def test_a_take_of_another_activity_is_a_harm_and_a_true_one_is_not(change):
    assert "takes it for “sawing”" in change(add=[bout("sawing", 9, "hammering")])[0].harms[0]
    assert not change(add=[bout("sawing", 9)])[0].harms


def test_a_take_of_untaught_work_under_a_known_name_is_a_harm(change):
    assert "unlike the others" in change(add=[bout("sanding", 9, "sawing")])[0].harms[0]


def test_making_two_activities_one_is_a_harm(change):
    assert "would become one" in change(rename=("sawing", "hammering"))[0].harms[0]


def test_a_take_is_removed_and_an_activity_renamed(change):
    outcome, takes = change(rename=("sawing", "cutting"))
    assert (outcome.takes, outcome.harms) == ({"cutting": 2, "hammering": 1}, [])
    outcome, left = change(remove=takes[0].name.replace("cutting", "sawing"))
    assert outcome.takes == {"hammering": 1, "sawing": 1} and left[0].name.endswith("#000000000012")
