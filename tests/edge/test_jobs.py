"""A zone that keeps its templates while the work changes, from the trace to events."""

import numpy as np
import pytest

from benchmarks.accuracy.lab import watch
from benchmarks.accuracy.memory import in_batches, joined, random_job
from benchmarks.scenes.mechanisms import STROKE, Slider, sliding
from repcam.cycles import parameters as tuned
from repcam.cycles.counter import Counter
from repcam.cycles.lattice import Lattice
from repcam.cycles.memory import MOST_TEMPLATES, Memory
from repcam.motion.tracer import trace_frames
from repcam.rect import WHOLE_FRAME
from tests.rig import made_up


def counts(trace, memory=None):
    return [bout.stop.count for bout in watch(None, trace, memory=memory)]


def one_stroke(seconds):
    return trace_frames(sliding([Slider(((0, 0), (seconds / 2, 30), (seconds, 0)), [0.2])], 25, after_s=0.2))


def test_each_of_many_jobs_is_counted_exactly():
    shots, truths = zip(*map(random_job, range(8)), strict=True)
    traces, order, memory = [trace_frames(shot.frames()) for shot in shots], [*range(8), 3, 0, 6, 1], Memory()
    day, begins = joined([part for job in order for part in (traces[job], 30.0)])
    ends = [cycle.ended_t for bout in watch(None, day, memory=memory) for cycle in bout.cycles]
    assert np.histogram(ends, [*begins[::2], np.inf])[0].tolist() == [truths[job] for job in order]
    assert 1 < len(memory.kept) <= MOST_TEMPLATES


def test_a_job_that_follows_without_a_rest_in_the_same_place_loses_nothing():
    def job(degrees):
        return trace_frames(
            sliding([Slider(STROKE, 0.1 + 0.81 * np.arange(25), degrees=degrees)], 25, after_s=0.1)
        )

    assert sum(counts(joined([job(0), job(60), job(25), 3.0])[0])) == pytest.approx(75, abs=1)


def test_known_work_counts_in_batches_of_one_and_two():
    one = one_stroke(0.8)
    assert counts(joined([*[one] * 6, 60.0, one, 60.0, one, one, 60.0, one, 5.0])[0]) == [6, 1, 2, 1]


@pytest.mark.parametrize(("rest_s", "expected"), [(0.2, [11]), (2.6, [10])])
def test_a_short_stroke_counts_within_a_bout_but_starts_none(rest_s, expected):
    whole, short = (
        trace_frames(sliding([Slider(((0, 0), (0.5, reach), (1, 0)), [0.1])], 25, after_s=0.1))
        for reach in (40, 26)
    )
    assert counts(joined([*[whole] * 10, rest_s, short, 5.0])[0]) == expected


@pytest.mark.parametrize("reach", [15, 19, 22])
def test_a_doubtful_stroke_is_no_part_of_a_bout_that_begins_long_after_it(reach):
    odd = ((0, 0), (0.4, reach), (0.8, 0))
    way = [(2 + 1.2 * n + s, x) for n in range(10) for s, x in STROKE]
    way += [(20 + s, x) for s, x in odd] + [(80 + s, x) for s, x in STROKE]
    *_, last = watch(None, trace_frames(sliding([Slider(way, [0])], 25)))
    assert (last.stop.count, last.stop.began_t) == (1, pytest.approx(80, abs=0.2))


@pytest.mark.parametrize("seed", [2, 4])
def test_putting_the_tool_down_is_no_bout_once_the_work_goes_on(seed):
    assert counts(trace_frames(in_batches("sawing", 8, seed))) == [8, 8, 8]


@pytest.mark.parametrize("stroke_s", [0.4, 1.6])
def test_a_whole_stroke_at_another_pace_counts_though_a_rest_follows(stroke_s):
    usual, odd = one_stroke(0.8), one_stroke(stroke_s)
    assert sum(counts(joined([*[usual] * 9, odd, 8.0, odd, 8.0, *[usual] * 10, 5.0])[0])) == 21


@pytest.mark.parametrize("rest_s", [3.0, 10.0, 60.0])
def test_a_machine_that_stands_still_in_mid_stroke_loses_no_count(rest_s):
    trace = trace_frames(sliding([Slider(STROKE, 1.0 + np.arange(12))], 25))
    for t in 8 + np.arange(0, 1, 0.1):
        assert sum(counts(joined([trace.between(0, t), rest_s, trace.between(t, 20)])[0])) == 12


@pytest.mark.parametrize(("rest_s", "stroke_s"), [(0.0, 0.4), (8.0, 0.4), (8.0, 1.6)])
def test_nor_does_it_lose_the_stroke_before_that_was_at_another_pace(rest_s, stroke_s):
    usual, odd = one_stroke(0.8), one_stroke(stroke_s)
    for t in (0.45, 0.6, 0.75, 0.9):
        jammed = usual.between(0, t), 60.0, usual.between(t, 9)
        assert sum(counts(joined([*[usual] * 9, rest_s + 0.1, odd, *jammed, *[usual] * 5, 5.0])[0])) == 16


def test_nor_does_it_bring_back_a_doubtful_stroke_from_before_a_long_rest():
    strokes = [(2 + 1.2 * n + s, x) for n in range(10) for s, x in STROKE]
    strokes += [(20, 0), (20.4, 19), (20.8, 0), (95, 0), (95.4, 30), (140.4, 30), (140.8, 0)]
    strokes += [(141.2 + 1.2 * n + s, x) for n in range(5) for s, x in STROKE]
    assert counts(trace_frames(sliding([Slider(strokes, [0])], 25))) == [10, 6]


def test_a_carrier_that_comes_between_the_batches_does_not_take_their_count():
    carrier = Slider(((0, 0), (1.5, 70), (3, 0)), [0.5], (5, 70), (60, 45))

    def batch(degrees):
        tool = Slider(((0, 0), (0.3, 14), (0.6, 0)), 4 + 0.61 * np.arange(10), (100, 15), (12, 12), degrees)
        return trace_frames(sliding([tool, carrier], 25))

    batches = [batch(degrees) for degrees in (0, 90, 45, 135)] * 2
    assert counts(joined(batches)[0]) == [10] * 8


def test_a_unit_of_unlike_steps_takes_the_place_of_its_steps():
    starts_s, memory = 1 + 9 * np.arange(9), Memory()
    reach, lift = ((0, 0), (0.6, 30), (1.2, 0)), ((0, 0), (1, 50), (2.5, 50), (3.5, 0))
    thrice = (starts_s[:, None] + [0, 1.3, 2.6]).ravel()
    trace = trace_frames(
        sliding([Slider(reach, thrice), Slider(lift, starts_s + 4.2, (40, 10), degrees=90)], 15)
    )
    last = watch(None, trace, memory=memory)[-1].cycles[-5:]
    assert np.diff([cycle.ended_t for cycle in last]) == pytest.approx(9, abs=0.3)
    assert [kept.template.period_s for kept in memory.kept] == pytest.approx([9], abs=0.3)


@pytest.mark.parametrize("strokes", [3, 4])
def test_a_unit_and_a_job_of_its_stroke_alone_each_keep_their_count(strokes):
    starts_s, lift = 1 + (1.2 * strokes + 3) * np.arange(6), ((0, 0), (1, 50), (2, 0))
    press = Slider(STROKE, (starts_s[:, None] + 1.2 * np.arange(strokes)).ravel())
    units = trace_frames(
        sliding([press, Slider(lift, starts_s + 1.2 * strokes + 0.3, (40, 10), degrees=90)], 25)
    )
    plain, memory = trace_frames(sliding([Slider(STROKE, 1 + 1.2 * np.arange(30))], 25)), Memory()
    counts(units, memory)
    assert [sum(counts(job, memory)) for job in (units, plain, units, plain)] == [6, 30, 6, 30]
    assert len(memory.kept) == 2


def test_motion_that_never_repeats_costs_the_search_no_more_than_its_ration(monkeypatch):
    monkeypatch.setattr(tuned, "SAVED", 5)
    monkeypatch.setattr(tuned, "WORTH_FITTING", 0)  # so that noise is enough to keep it busy
    trace = made_up.trace(np.random.default_rng(0), 1000)
    counter = Counter(Lattice(trace.grid, WHOLE_FRAME), 0, Memory())
    assert not any(map(counter.feed, trace.samples()))
    assert counter._search.spotter.spots == pytest.approx(5 + tuned.SPOTS_A_SECOND * trace.duration_s, abs=6)
