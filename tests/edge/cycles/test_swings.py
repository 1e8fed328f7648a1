import numpy as np
import pytest

from repcam.cycles.history import AREA, CHANNELS, PIXEL
from repcam.cycles.period import find_period
from repcam.cycles.strokes import find_stroke
from repcam.cycles.swings import NEVER, agree, alternation, close_swing, next_swing
from tests.rig import made_up

NODES = 20


def motion(rng, *shape):
    """(..., node x channel), with a part that all share."""
    shared = np.random.default_rng(0).normal(0, 900, NODES * CHANNELS)
    return (shared + rng.normal(0, 700, (*shape, NODES * CHANNELS))).round().astype(np.float32)


def by_node(values):
    return values.reshape(*values.shape[:-1], NODES, CHANNELS)[..., :AREA].astype(float)


@pytest.mark.parametrize("seed", range(4))
def test_closing_a_swing_equals_its_twin(seed):
    rng = np.random.default_rng(seed)
    moved, usual, last = motion(rng), motion(rng), motion(rng, 2)
    near, focus = rng.random(NODES) < 0.6, rng.random(NODES).astype(np.float32)
    weights, totals = (near * (0.4 + focus))[:, None], np.array([0 * moved, moved], np.int32)

    def likeness(other):
        a, b = by_node(moved), by_node(other)
        return 2 * (weights * a * b).sum() / (weights * (a * a + b * b)).sum()

    right, down, _, area = moved.reshape(NODES, CHANNELS)[near].sum(axis=0)
    wanted, learnt = (
        (likeness(usual), max(map(likeness, last)), right, down, area),
        usual + (moved - usual) / 4,
    )
    agreement = np.zeros((2, NODES), np.float32)
    np.testing.assert_allclose(
        close_swing(totals, 0, 1, last, usual, near, -1.0, agreement, focus), wanted, rtol=1e-5
    )
    np.testing.assert_allclose([usual, last[0]], [learnt, moved], atol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_alternation_and_agreement_equal_their_twins(seed):
    rng = np.random.default_rng(seed)
    moved, last = motion(rng), motion(rng, 2)
    a, b = by_node(moved), by_node(last)
    newer, older = ((a - b) ** 2).sum(axis=-1)
    near = rng.random(NODES) < 0.7
    energy = PIXEL**2 + (a * a).sum(axis=-1) + (b * b).sum(axis=(0, 2)) / 2
    like = near & (np.minimum(newer, older) + PIXEL**2 < energy / 2)
    wanted = ((newer - older) / np.sqrt(energy))[like].sum() / np.sqrt(energy)[like].sum()
    totals = np.array([0 * moved, moved], np.int32)
    assert alternation(totals, 0, 1, last, near) == pytest.approx(wanted, rel=1e-4)

    four, usual, focus = motion(rng, 4), np.zeros_like(last), np.zeros(NODES, np.float32)
    agree(four, 1, usual, focus)
    first, second = by_node(four[:2]), by_node(four[2:])
    likeness = 2 * (first * second).sum(axis=(0, 2)) / (PIXEL**2 + (first**2 + second**2).sum(axis=(0, 2)))
    np.testing.assert_allclose(usual[::-1], (four[:2] + four[2:]) / 2)
    np.testing.assert_allclose(focus, np.interp(likeness, (0.2, 0.6), (0, 1)), atol=1e-5)


@pytest.mark.parametrize(("period", "stride"), [(4, 1), (11.5, 1), (33, 2), (70, 4), (300, 16)])
def test_the_period_and_each_swing_of_a_made_up_rhythm_are_found(period, stride):
    history = made_up.history(made_up.shuttle(period, max(int(3.5 * period), 70)))
    pattern = find_period(history, stride)
    assert pattern.period == pytest.approx(period, rel=0.03)
    options = 0, history.tick, 1, int(period)
    middles = sorted(
        next_swing(history.totals, *options, side, 0.5, 0.5, *pattern[1:3])[2] for side in (0, 1)
    )
    assert middles == pytest.approx([period / 4, 3 * period / 4], abs=0.06 * period)
    assert next_swing(history.totals, *options, 0, 1.5, 0.5, *pattern[1:3])[0] == NEVER


def test_noise_has_no_period():
    history = made_up.history(made_up.trace(np.random.default_rng(0), 300, fps=30))
    assert [find_period(history, stride) for stride in (1, 2, 4)] == [None] * 3


@pytest.mark.parametrize(("moving", "found"), [(10, True), (5, False), (60, False)])
def test_a_stroke_goes_there_and_back_and_rests(moving, found):
    trace = made_up.shuttle(10, 90)
    trace.cells[: 4 * 40, 2:] = trace.cells[4 * (40 + moving) :, 2:] = 0
    assert (find_stroke(made_up.history(trace), 40) is not None) == found
