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
        (4, 0.4, (68, 80, 4)),
        (25, 20, (474, 501, 25)),
    ],
    ids=["quick", "steady", "short rests", "steady strokes", "long"],
)
def test_a_window_holds_whole_cycles(period_s, moving_s, wanted):
    window = last_window(cycles(20, period_s, moving_s), DEFAULT)
    assert (window.start_s, window.end_s, window.period_s) == pytest.approx(wanted)


def test_a_stroke_at_no_steady_pace_stands_alone_once_it_has_ended():
    strokes = [Span("", end_s - 0.4, end_s, 1, 2) for end_s in (2, 10, 15)]
    assert last_window(strokes, DEFAULT)[:2] == pytest.approx((14.5, 15.1))
    assert last_window(strokes, DEFAULT, t=14.9)[:2] == pytest.approx((9.5, 10.1))
