import numpy as np
import pytest

from repcam.recognition.features.filters import apply_filter

NOISE, POWER = 0.6, 2


def lee(around, value, _):
    weight = max((around.var() - NOISE) / around.var(), 0) if around.var() else 0
    return weight * value + (1 - weight) * around.mean()


def harmonic(around, _, row):
    lift = (np.ptp(row) or 1) - row.min()
    return 1 / np.mean(1 / (around + lift)) - lift


TWINS = {
    "maximum": lambda around, *_: around.max(),
    "median": lambda around, *_: np.median(around),
    "average": lambda around, *_: around.mean(),
    "lee": lee,
    "harmonic": harmonic,
    "laplace": lambda around, value, _: (around[-1] - 2 * value + around[0]) ** POWER,
    "prewitt": lambda around, *_: around @ np.sign(np.arange(len(around)) - len(around) // 2),
}


@pytest.mark.parametrize("name", TWINS)
@pytest.mark.parametrize("seed", range(8))
def test_each_equals_its_twin(name, seed):
    rng = np.random.default_rng(seed)
    signals, radius = rng.normal(size=(2, rng.integers(1, 60))).round(seed % 2), int(rng.integers(1, 12))
    wanted = np.zeros_like(signals)
    for (row, i), value in np.ndenumerate(signals):
        around = signals[row, max(i - radius, 0) : i + radius + 1]
        if len(around) == 2 * radius + 1 or name not in ("laplace", "prewitt"):
            wanted[row, i] = TWINS[name](around, value, signals[row])
    np.testing.assert_allclose(
        apply_filter(signals, name, radius, power=POWER, noise=NOISE), wanted, atol=1e-9
    )


@pytest.mark.parametrize(
    ("name", "options", "wanted"),
    [
        ("maximum", {}, [4, 7, 7, 7, 2]),
        ("median", {}, [2.5, 4, 4, 2, 1.5]),
        ("average", {}, [2.5, 4, 4, 10 / 3, 1.5]),
        # At the middle, (4, 7, 1) has mean 4 and variance 6, so beta is 1/2 and the value (7 + 4) / 2.
        ("lee", {"noise": 3}, [2.5, 4, 5.5, 1 + (27 / 62) * (7 / 3), 1.5]),
        ("laplace", {}, [0, 0, -9, 7, 0]),
        ("laplace", {"power": 2}, [0, 0, 81, 49, 0]),
        ("prewitt", {}, [0, 6, -3, -5, 0]),
    ],
)
def test_values_worked_out_from_the_papers_equations(name, options, wanted):
    np.testing.assert_allclose(apply_filter(np.array([[1.0, 4, 7, 1, 2]]), name, 1, **options)[0], wanted)
