import numpy as np
import pytest

from repcam.motion.trace import BRIGHTER, COLUMN, DIRECTIONS, ROW
from repcam.recognition.features import regions
from repcam.recognition.features.pairs import pair_products
from tests.rig import made_up


def twin(trace, box):
    """For a trace at the regions' own rate."""
    sample = np.repeat(np.arange(len(trace.moments)), np.diff(trace.offsets))
    inside = ((trace.cells[:, :2] >= box[:2]) & (trace.cells[:, :2] <= box[2:])).all(axis=1)
    table, sample = trace.cells[inside].astype(float), sample[inside]
    t, x, y, area = trace.times[sample + 1], table[:, COLUMN], table[:, ROW], table[:, BRIGHTER:].sum(axis=1)
    spread = np.cov([t, x, y], aweights=area, bias=True) + np.diag([1e-3, 0, 0])
    speeds = spread[0, 1:] / spread[0, 0]
    t, x, y = (values - np.average(values, weights=area) for values in (t, x, y))
    x = x - speeds[0] * t
    width, height = np.sqrt(spread[1, 1] - speeds[0] ** 2 * spread[0, 0] + 0.1), np.sqrt(spread[2, 2] + 0.1)
    size = np.hypot(width, height) / np.sqrt(2)
    down, across = (
        [np.interp(v, (-1.2, 0, 1.2), peak) for peak in np.eye(3)] for v in (y / height, x / width)
    )
    shares = np.array([a * b for a in down for b in across])
    layout = np.sqrt(shares @ table[:, DIRECTIONS:BRIGHTER] / area.sum()).ravel()

    each = (sample[:, None] == np.arange(len(trace.moments))) * len(trace.moments) / area.sum()
    x, y, total = x / size, y / size, area @ each
    mx, my, xx, yy, xy = ((area * values) @ each / (total + 0.1) for values in (x, y, x * x, y * y, x * y))
    wide, tall = xx - mx * mx, yy - my * my
    shape = [np.sqrt(total), mx, my, np.sqrt(wide), np.sqrt(tall), (xy - mx * my) / (wide + tall + 0.1)]
    right, fall, moving = ((shares * values) @ each for values in (*made_up.flows(table).T / 10, area))
    mixes = np.array([np.ones(9), np.tile([-1, 0, 1], 3), np.repeat([-1, 0, 1], 3)])
    signals = np.vstack([shape, mixes @ right, mixes @ fall, right, fall, moving])
    headed = (shares[:, None] * table[:, DIRECTIONS:BRIGHTER].T).reshape(72, -1)
    directions = (np.vstack([area, headed]) @ (each > 0)).T
    return signals, [*layout, np.log(width / height), *np.arcsinh(2 * speeds / size)], directions


@pytest.mark.parametrize("seed", range(6))
def test_pooling_equals_its_twin(seed):
    trace, box = made_up.trace(np.random.default_rng(seed), fps=regions.RATE_HZ), (seed, 1, 10, 15 - seed)
    for ours, theirs in zip(regions.pool(trace, box), twin(trace, box), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_window_with_no_motion_gives_zeros():
    assert not any(
        part.any() for part in regions.pool(made_up.trace(np.random.default_rng(0)), (50, 50, 60, 60))
    )


@pytest.mark.parametrize("lag", [0, 2])
def test_pair_products_equal_their_twin(lag):
    rng = np.random.default_rng(lag)
    signals, floors, rows = rng.normal(3, 1, (6, 40)), rng.random(6) / 10, np.array([0, 2, 3, 5])
    scaled = (signals.T - signals.mean(axis=1)) / np.sqrt(40 * (signals.var(axis=1) + 9 * floors**2))
    products = scaled[lag:, rows].T @ scaled[: 40 - lag, rows]
    wanted = (products - products.T if lag else products)[np.triu_indices(4, 1)]
    np.testing.assert_allclose(pair_products(signals, rows, floors, lag), wanted)
