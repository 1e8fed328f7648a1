"""How much of the counter's accuracy is owed to choosing its numbers on the footage that it is scored on.

Each number is tried lower and higher. Those changes that help on one half of the sources are made together,
and scored on the other half; then the halves are swapped. Numbers inside kernels are fixed when they compile,
and are not tried.
"""

import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy.cycles import in_the_window
from benchmarks.accuracy.lab import Figure, Lab, labels, watch
from benchmarks.accuracy.shots import filmed
from repcam.cycles import parameters
from repcam.motion.trace import Trace

_TRIED = {
    "POOLING": (0.65, 1.0),
    "STRICTNESS": (0.4, 0.6),
    "SURE": (0.7, 0.9),
    "LONE": (0.55, 0.75),
    "UNUSUAL": (0.05, 0.2),
    "NEARLY": (0.5, 0.7),
    "WORTH_FITTING": (0.15, 0.3),
    "SEED_LIKENESS": (0.45, 0.65),
    "COVERED": (0.65, 0.85),
    "ALIKE": (0.65, 0.85),
    "ORIGIN": (1.5, 5.0),
    "YOUNG": (12, 30),
}


def _error(numbers: Mapping[str, float], row: dict[str, str], trace: Trace) -> float:
    with patch.dict(vars(parameters), numbers):
        return in_the_window(row, watch(None, trace)).error / int(row["count"])


def halves(lab: Lab) -> Iterator[Figure]:
    tables = (labels(lab.clips / f"{name}.csv") for name in ("work", "machines", "sets"))
    rows = [row for table in tables for row in table if not row.get("line")]
    sides = np.array([zlib.crc32(row["source"].encode()) % 2 for row in rows], bool)

    def errors(numbers: Mapping[str, float]) -> np.ndarray:
        return np.array(
            lab.each([(partial(_error, numbers, row), filmed(lab.clips / row["file"])) for row in rows])
        )

    own, apart, words = errors({}), np.zeros(len(rows)), []
    tried = {(name, value): errors({name: value}) for name, values in _TRIED.items() for value in values}
    for half in sides, ~sides:
        better = sorted(
            (key for key in tried if tried[key][half].sum() < own[half].sum()),
            key=lambda key: -tried[key][half].sum(),
        )
        apart[~half] = errors(dict(better))[~half]
        words.append(f"chosen: {dict(better)}")
    means = {f"{name} {value}": one.mean() for (name, value), one in tried.items()}
    measure = "work, machines and sets, unaided"
    yield Figure(f"{measure}: relative error", "", f"{own.mean():.3f}")
    yield Figure(
        f"{measure}: with any one number changed",
        "",
        f"{min(means.values()):.3f} to {max(means.values()):.3f}",
        [f"{change}: {mean:.3f}" for change, mean in means.items()],
    )
    yield Figure(f"{measure}: with numbers chosen on the other half", "", f"{apart.mean():.3f}", words)
