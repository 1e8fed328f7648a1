"""Changed copies of a trace, which teach the metric what differences do not matter."""

import numpy as np

from repcam.motion.trace import BRIGHTER, COLUMN, DARKER, DIRECTIONS, HEADINGS, ROW, Trace

_TEMPO = 0.45  # either way, as a logarithm
_JITTER = 0.45  # of a frame
_STRETCH, _SLANT = 0.3, 0.3
_SCALE = 4  # counts are scaled up before they are bent, so that rounding loses little


def vary(window: Trace, rng: np.random.Generator) -> Trace:
    """Another tempo; and now and then faint parts lost, uneven frames, a hidden stripe or another view."""
    if len(window.cells) and rng.random() < 0.4:
        window = _without_faint(window, rng.uniform(0.2, 0.6))
    times, cells = window.times - window.times[0], window.cells.copy()
    if len(cells) == 0:
        return window
    if rng.random() < 0.5:
        steps = np.diff(times)
        times = np.sort(times + rng.uniform(-_JITTER, _JITTER, len(times)) * np.median(steps[steps > 0]))
    area = cells[:, BRIGHTER] + cells[:, DARKER]
    if rng.random() < 0.5:
        places = cells[:, rng.choice([ROW, COLUMN])].astype(np.float32)
        middle = np.average(places, weights=area)
        spread = np.sqrt(np.average((places - middle) ** 2, weights=area)) + 0.1
        cells[
            np.abs(places - middle - spread * rng.uniform(-1.8, 1.8)) < spread * rng.uniform(0.2, 0.5),
            DIRECTIONS:,
        ] = 0
    # Less contrast thins the mask: full cells gain on sparse ones.
    gains = (_SCALE * (np.arange(1, 18) / 8) ** rng.uniform(-0.5, 0.7)).astype(np.float32)
    cells[:, DIRECTIONS:] = cells[:, DIRECTIONS:] * gains[area - 1, None] + 0.5
    if rng.random() < 0.5:
        _turn(cells, rng)
    return window._replace(times=times * np.exp(rng.uniform(-_TEMPO, _TEMPO)), cells=cells)


def _without_faint(window: Trace, share: float) -> Trace:
    """Noise or a shaking mount hides the places where few of a cell's pixels move."""
    cells = window.cells
    places = cells[:, ROW].astype(int) * 256 + cells[:, COLUMN]
    fills = np.bincount(places, cells[:, BRIGHTER] + cells[:, DARKER])[places] / np.bincount(places)[places]
    kept = np.flatnonzero(fills >= np.quantile(fills, share))
    return window._replace(cells=cells[kept], offsets=kept.searchsorted(window.offsets))


def _turn(cells: np.ndarray, rng: np.random.Generator) -> None:
    """As if seen from elsewhere: narrower or wider, and with level motion sloping."""
    view = np.array(
        [
            [np.exp(rng.uniform(-_STRETCH, _STRETCH)), rng.uniform(-_SLANT, _SLANT) / 2],
            [rng.uniform(-_SLANT, _SLANT), 1],
        ]
    )
    places = view @ np.stack([cells[:, COLUMN], cells[:, ROW]])
    places -= places.min(axis=1, keepdims=True)
    cells[:, COLUMN], cells[:, ROW] = places * min(3, 250 / (places.max() + 1)) + 0.5
    right, down = view @ (np.array(HEADINGS) / np.linalg.norm(HEADINGS, axis=1, keepdims=True)).T
    turns = (np.arctan2(down, right)[:, None] * 4 / np.pi - np.arange(8) + 4) % 8 - 4
    mixing = np.maximum(1 - np.abs(turns), 0) * np.hypot(right, down)[:, None]
    cells[:, DIRECTIONS:BRIGHTER] = np.minimum(
        cells[:, DIRECTIONS:BRIGHTER] @ mixing.astype(np.float32) + 0.5, 255
    )
