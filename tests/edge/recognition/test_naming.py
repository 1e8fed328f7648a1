"""The namer on made-up features: two activities on a sphere, and a third direction that is neither."""

import numpy as np
import pytest

from repcam.motion.trace import collect
from repcam.recognition.classifier import SOFTNESS, Classifier
from repcam.recognition.metric import Metric
from repcam.recognition.model import Activity, Model
from repcam.recognition.naming import Namer
from repcam.recognition.recipe import DEFAULT
from repcam.recognition.windows import Window

A, B, OTHER = np.eye(3)


def decisions(*points, name=None):
    """Of windows a second apart, and their namer."""
    metric, weights = Metric(0, 1, np.eye(3), np.zeros((3, 3))), np.eye(2) / (1 - np.exp(-2 / SOFTNESS))
    classifier = Classifier(np.array([A, B]), np.arange(2), np.full(2, 0.9), metric, weights)
    model, given = Model(DEFAULT, (Activity("a", 1, 0.9), Activity("b", 1, 0.9)), classifier), iter(points)
    vars(model)["describe"] = lambda *_: next(given)
    namer = Namer(model, name)
    return [namer.judge(collect(()), Window(t, t + 3)) for t in range(len(points))], namer


def names(*points, name=None):
    return [decision.name for decision in decisions(*points, name=name)[0]]


def test_untaught_work_is_first_unsure_and_then_refused():
    assert names(OTHER, OTHER, OTHER) == [None, None, "unknown"]


def test_windows_that_each_lie_outside_can_agree_on_a_name():
    assert names(A + 1.6 * OTHER) == names(A - 1.6 * OTHER) == [None]
    assert names(A + 1.6 * OTHER, A - 1.6 * OTHER) == [None, "a"]


def test_one_window_just_inside_does_not_name_long_untaught_work():
    assert names(*[A + 1.7 * OTHER] * 8, A + 1.2 * OTHER)[-1] == "unknown"
    assert names(A + 1.2 * OTHER) == ["a"]


def test_a_set_between_two_activities_keeps_its_first_name():
    assert set(names(A + 0.9 * B, *[B + 0.9 * A] * 6)) == {"a"}


def test_a_few_spoilt_windows_raise_doubt_and_change_nothing():
    found, _ = decisions(A, *[OTHER] * 4, A)
    assert [(one.name, one.in_doubt) for one in found] == [("a", False), *[("a", True)] * 4, ("a", False)]


@pytest.mark.parametrize(("then", "windows", "name"), [(B, 2, "b"), (OTHER, 8, "unknown")])
def test_other_work_that_lasts_takes_over_from_its_first_window(then, windows, name):
    last = decisions(A, A, *[then] * windows)[0][-1]
    assert (last.name, last.since_s, last.in_doubt) == (name, 2, False)


def test_taught_work_after_untaught_is_not_held_back_by_it():
    assert names(*[OTHER] * 12, A, A)[-1] == "a"


def test_known_work_keeps_its_name_only_if_it_fits():
    assert [names(point, name="a") for point in (A + 1.6 * OTHER, B, OTHER)] == [["a"], ["b"], [None]]
