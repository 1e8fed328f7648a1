"""Arithmetic on spans of time. `began` and `ended` are arrays of milliseconds."""

import numpy as np


def overlap(began: np.ndarray, ended: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """How much of the spans lies between each edge and the next."""

    def time_since(points: np.ndarray) -> np.ndarray:
        points = np.sort(points) - edges[0]
        passed = points.searchsorted(edges - edges[0])
        return passed * (edges - edges[0]) - np.append(0, points.cumsum())[passed]

    return np.diff(time_since(began) - time_since(ended))


def overlap_each(began: np.ndarray, ended: np.ndarray, others: np.ndarray) -> np.ndarray:
    """How much of the spans lies in each of these (span, began or ended)."""
    return overlap(began, ended, others.ravel())[::2] if len(others) else np.zeros(0, np.int64)


def cut(began: np.ndarray, ended: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pieces between the edges: each one's beginning, end, and the index of the edge before it."""
    began, ended = began.clip(edges[0], edges[-1]), ended.clip(edges[0], edges[-1])
    began, ended = began[ended > began], ended[ended > began]
    first = edges.searchsorted(began, "right") - 1
    pieces = edges.searchsorted(ended) - first
    span = np.repeat(np.arange(len(began)), pieces)
    place = np.arange(len(span)) + (first - pieces.cumsum() + pieces)[span]
    return np.maximum(began[span], edges[place]), np.minimum(ended[span], edges[place + 1]), place


def join(began: np.ndarray, ended: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In order, with those that touch or overlap made one."""
    if not len(began):
        return began, ended
    order = began.argsort(kind="stable")
    began, ended = began[order], np.maximum.accumulate(ended[order])
    apart = began[1:] > ended[:-1]
    return began[np.append(True, apart)], ended[np.append(apart, True)]


def within(spans: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Whether each time lies in one of these (span, began or ended), which are in order and apart."""
    return spans.ravel().searchsorted(times, "right") % 2 == 1


def common(began: np.ndarray, ended: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Their parts that lie within these (span, began or ended), which are in order and apart."""
    if not others.size:
        return began[:0], ended[:0]
    began, ended, place = cut(began, ended, others.ravel())
    is_inside = (place % 2 == 0) & (began < ended)
    return began[is_inside], ended[is_inside]
