import pytest

from repcam.cycles.span import Span
from repcam.recognition.recipe import DEFAULT
from repcam.recognition.windows import last_window


def cycles(count, period_s, moving_s):
    return [Span("", end * period_s - moving_s, end * period_s, 1, 2) for end in range(1, count + 1)]


@pytest.mark.parametrize(
    ("period_s", "moving_s", "wanted"),
    [
        (0.25, 0.25, (2, 5, 0.25)),
        (2, 2, (34, 40, 2)),
        (2, 0.8, (34, 40, 2)),
        (5, 0.4, (99.5, 100.1, 0.4)),
        (25, 20, (474, 501, 25)),
    ],
    ids=["quick", "steady", "short rests", "strokes", "long"],
)
def test_a_window_holds_whole_cycles_and_no_long_rest(period_s, moving_s, wanted):
    window = last_window(cycles(20, period_s, moving_s), DEFAULT)
    assert (window.start_s, window.end_s, window.period_s) == pytest.approx(wanted)


def test_a_lone_cycle_is_judged_only_once_it_has_ended():
    assert last_window(cycles(3, 5, 0.4), DEFAULT, t=14.9).end_s == pytest.approx(10.1)
