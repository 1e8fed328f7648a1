"""The filters for 1D functions. A neighbourhood is cut off at the ends, as in the paper's equation 5."""

import numpy as np

from repcam.kernels import kernel
from repcam.recognition.recipe import FilterName


def apply_filter(
    signals: np.ndarray, name: FilterName, radius: int, *, power: int = 1, noise: float = 0.0
) -> np.ndarray:
    """Filters each row of (signal, time). `power` is Laplace's t, and `noise` is Lee's delta."""
    if name == "none":
        return signals
    signals = np.ascontiguousarray(signals, np.float64)
    out = np.zeros_like(signals)
    match name:
        case "maximum":
            _maximum(signals, radius, out)
        case "median":
            _median(signals, radius, out)
        case "average":
            _lee(signals, radius, np.inf, out)  # where all is noise, Lee's filter is the average
        case "lee":
            _lee(signals, radius, float(noise), out)
        case "laplace":
            _laplace(signals, radius, power, out)
        case "prewitt":
            _prewitt(signals, radius, out)
        case "harmonic":
            _harmonic(signals, radius, out)
    return out


@kernel
def _maximum(signals: np.ndarray, radius: int, out: np.ndarray) -> None:
    n = signals.shape[1]
    for row in range(len(signals)):
        a, top = signals[row], -1
        for i in range(n):
            first, last = max(i - radius, 0), min(i + radius, n - 1)
            if top < first:
                top = first
                for j in range(first, last):
                    top = j if a[j] >= a[top] else top
            top = last if a[last] >= a[top] else top
            out[row, i] = a[top]


@kernel
def _median(signals: np.ndarray, radius: int, out: np.ndarray) -> None:
    n, ordered = signals.shape[1], np.empty(2 * radius + 2)
    for row in range(len(signals)):
        a, size = signals[row], 0
        for i in range(-radius, n):
            if i - radius > 0:
                place = 0
                while place < size - 1 and ordered[place] != a[i - radius - 1]:
                    place += 1
                size -= 1
                for j in range(place, size):
                    ordered[j] = ordered[j + 1]
            if i + radius < n:
                place = size
                while place and ordered[place - 1] > a[i + radius]:
                    ordered[place] = ordered[place - 1]
                    place -= 1
                ordered[place] = a[i + radius]
                size += 1
            if i >= 0:
                out[row, i] = (ordered[(size - 1) // 2] + ordered[size // 2]) / 2


@kernel
def _lee(signals: np.ndarray, radius: int, noise: float, out: np.ndarray) -> None:
    n = signals.shape[1]
    for row in range(len(signals)):
        for i in range(n):
            around = signals[row, max(i - radius, 0) : i + radius + 1]
            # Measured from the middle value, a flat stretch has a variance of exactly 0.
            total = squares = 0.0
            for j in range(len(around)):
                offset = around[j] - signals[row, i]
                total, squares = total + offset, squares + offset * offset
            mean = total / len(around)
            variance = squares / len(around) - mean * mean
            weight = (variance - noise) / variance if variance > noise else 0.0
            out[row, i] = signals[row, i] + (1 - weight) * mean


@kernel
def _laplace(signals: np.ndarray, radius: int, power: int, out: np.ndarray) -> None:
    for row in range(len(signals)):
        a = signals[row]
        for i in range(radius, len(a) - radius):
            out[row, i] = (a[i + radius] - 2 * a[i] + a[i - radius]) ** power


@kernel
def _prewitt(signals: np.ndarray, radius: int, out: np.ndarray) -> None:
    """The sum of the `radius` values after, less that of those before; 0 at the ends, like Laplace."""
    for row in range(len(signals)):
        a = signals[row]
        for i in range(radius, len(a) - radius):
            for j in range(1, radius + 1):
                out[row, i] += a[i + j] - a[i - j]


@kernel
def _harmonic(signals: np.ndarray, radius: int, out: np.ndarray) -> None:
    """The harmonic mean needs positive values, so each row is lifted to between 1 and 2 of its ranges."""
    n = signals.shape[1]
    inverse = np.empty(n)
    for row in range(len(signals)):
        a = signals[row]
        low = high = a[0] if n else 0.0
        for value in a:
            low, high = min(low, value), max(high, value)
        lift = (high - low if high > low else 1.0) - low
        for i in range(n):
            inverse[i] = 1 / (a[i] + lift)
        for i in range(n):
            around, total = inverse[max(i - radius, 0) : i + radius + 1], 0.0
            for j in range(len(around)):
                total += around[j]
            out[row, i] = len(around) / total - lift
