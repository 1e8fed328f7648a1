"""The kernels that look inside a cycle, each against a plain twin."""

import numpy as np
import pytest

from repcam.cycles import parameters as tuned
from repcam.cycles.lattice import AREA
from repcam.cycles.steps.alignment import GAP, align
from repcam.cycles.steps.slices import Gauge, Slicer, total_effort
from repcam.cycles.steps.turn import stillest
from tests.edge.cycles.test_decoder import DOWN, RIGHT, strokes
from tests.rig import made_up, twin_decoder


def moves(gains, line, tolls):
    """(from, to): what one slice adds to a path."""
    old, new = np.indices((len(line), len(line)))
    is_gap, gain = line[new] == GAP, gains[new]
    stay = np.where(is_gap, gain, np.maximum(gain, tuned.FIDGET) - tuned.SLIDE)
    over = gain - tuned.SLIDE * (line[new - 1] != GAP)
    near = np.select([new == old, new == old + 1, new == old + 2], [stay, gain, over], -np.inf)
    jump = gain - tolls[old + 1] - tolls[new] - tuned.FAR * abs(new - old)
    return np.maximum(near, np.where(new == old, -np.inf, jump))


@pytest.mark.parametrize("seed", range(20))
def test_no_path_is_better_than_the_alignment(seed):
    rng, line = np.random.default_rng(seed), np.array([5, 6, GAP, *range(7), GAP, 0, 1])
    similarities = rng.uniform(-2, 2, (25, 7)).astype(np.float32)
    tolls, starts, pin = rng.uniform(0.1, 1, len(line) + 1).astype(np.float32), 1 + seed % 3, (seed, 3, 10)
    path = align(similarities, line, tolls, starts, pin)
    best = np.where(np.arange(len(line)) < starts, 0, -np.inf)
    own = best.copy()
    for i, row in enumerate(similarities):
        table = moves(np.where(line == GAP, tuned.ASIDE, row[line]), line, tolls)
        best, own = ((scores[:, None] + table).max(axis=0) for scores in (best, own))
        own[np.arange(len(line)) != path[i]] = -np.inf
        if i == pin[0]:
            best[:3] = best[10:] = -np.inf
    assert own.max() == pytest.approx(best.max(), abs=1e-3)


def frames_of(seed):
    rng = np.random.default_rng(seed)
    parts = [(one, rng.integers(8, 30)) for one in rng.choice([RIGHT, DOWN, None], 6)]
    trace = strokes(rng, (RIGHT, 20), *parts, (DOWN, 20))
    history = made_up.history(trace)
    motion = history.motion(np.arange(history.frame + 1.0))
    return (
        history,
        motion,
        trace.times[1:][np.diff(trace.offsets) > 0],
        np.ones(history.lattice.nodes, np.float32),
    )


@pytest.mark.parametrize("seed", range(8))
def test_slices_hold_equal_effort_and_span_no_rest(seed):
    history, motion, ended_t, focus = frames_of(seed)
    efforts, gauge = np.sqrt(motion[:, AREA].sum(axis=1) / 30), Gauge(focus, 3.1, 0.0)
    assert total_effort(history, gauge, 0, history.frame) == pytest.approx(efforts.sum(), rel=1e-4)
    slicer = Slicer(history, gauge, 0, 999)
    slicer.read(np.inf)
    _, slices, rows = slicer.since(0)
    twin = []
    for run in np.split(
        np.arange(history.frame), np.flatnonzero(np.diff(ended_t) > tuned.REST_S + 1 / 30) + 1
    ):
        done = np.append(0, efforts[run].cumsum())
        marks = np.arange(round(done[-1] / gauge.effort) + 1) * gauge.effort
        edges = np.interp(marks, done, np.append(run, run[-1] + 1))
        features = [twin_decoder.features(history.lattice, one, focus) for one in history.motion(edges)]
        twin += zip(history.seconds(edges[:-1] + 1e-6), [*edges[1:-1], run[-1] + 1], features, strict=True)
    for own, expected in zip(
        (slices["began_t"], slices["position"], rows), zip(*twin, strict=True), strict=True
    ):
        np.testing.assert_allclose(own, expected, atol=5e-3)
    assert slices["moved"].sum() == pytest.approx(motion[:, AREA].sum(), rel=1e-4)


@pytest.mark.parametrize("seed", range(8))
def test_the_stillest_stretch_falls_shortest_of_the_rate(seed):
    history, motion, ended_t, focus = frames_of(seed)
    times = np.column_stack([ended_t - 1 / 30, ended_t]).ravel()
    moved = np.append(0, np.repeat(motion[:, AREA].sum(axis=1).cumsum(), 2)[:-1])
    short = (rate := 1.02 * np.median(motion[:, AREA].sum(axis=1)) * 30) * times - moved
    found = np.interp(stillest(history, 0, history.frame, focus, rate), times, short)
    assert found[1] - found[0] == pytest.approx((short - np.minimum.accumulate(short)).max(), rel=1e-3)
