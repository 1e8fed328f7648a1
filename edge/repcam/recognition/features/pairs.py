"""How signals move together, which their amplitudes alone do not tell."""

import numpy as np

from repcam.kernels import kernel

LEAD_SAMPLES = 2


@kernel
def pair_products(signals: np.ndarray, rows: np.ndarray, floors: np.ndarray, lag: int) -> np.ndarray:
    """For each pair i < j of `rows`: their correlation or, with a lag, by how much j runs ahead of i."""
    count, n = len(rows), signals.shape[1]
    scaled = np.empty((count, n))
    for i in range(count):
        row = signals[rows[i]]
        mean = squares = 0.0
        for k in range(n):
            mean += row[k] / n
        for k in range(n):
            squares += (row[k] - mean) ** 2
        scale = 1 / np.sqrt(squares + n * (3 * floors[rows[i]]) ** 2)
        for k in range(n):
            scaled[i, k] = (row[k] - mean) * scale
    out, place = np.zeros(count * (count - 1) // 2), 0
    for i in range(count):
        for j in range(i + 1, count):
            a, b, a_later, b_later, total = scaled[i], scaled[j], scaled[i, lag:], scaled[j, lag:], 0.0
            for k in range(len(a_later)):
                total += a_later[k] * b[k] - (a[k] * b_later[k] if lag else 0.0)
            out[place] = total
            place += 1
    return out
