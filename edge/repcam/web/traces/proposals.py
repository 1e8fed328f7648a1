"""Proposes zones from where rhythms have been seen.

The strongest rhythm in a kept trace gives a box. Its cells are taken out and the search is run again, so that
a small machine beside a large one is found too. Boxes that mostly cover each other are one place.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from repcam.config.schema import MIN_SIDE
from repcam.motion.trace import Trace
from repcam.rect import Rect
from repcam.training.rhythms import Rhythm, inside, longest_rhythm
from repcam.web.traces.episodes import Episode
from repcam.web.traces.replay import heat
from repcam.web.traces.tape import unpack

_MOST_EPISODES, _MOST_MOVERS = 8, 4
_ROOM = 0.04  # of the picture, on each side
_STRAY = 0.01  # of a mover's motion, left out on each side
_SAME_PLACE = 0.5  # of the smaller box


def propose_zones(episodes: Sequence[Episode], latest: Sequence[tuple[Trace, Rect]] = ()) -> list[Rect]:
    """`latest` are traces of what goes on now, each with the part of the picture that it covers."""
    kept = [one for one in episodes if one.kind != "stir" and one.trace]
    kept = kept[:: len(kept) // _MOST_EPISODES + 1]
    places: list[Rect] = []
    for trace, view in (*latest, *((unpack(one.trace), one.view) for one in kept)):
        for place in _places(trace, view):
            while same := next((other for other in places if _overlap(place, other) > _SAME_PLACE), None):
                places.remove(same)
                place = Rect(*map(min, place[:2], same[:2]), *map(max, place[2:], same[2:]))
            places.append(place)
    return sorted(places)


def _places(trace: Trace, view: Rect) -> Iterator[Rect]:
    for _ in range(_MOST_MOVERS):
        if not (rhythm := longest_rhythm(trace)):
            return
        own = inside(trace, rhythm.box)
        yield _extent(_only(trace, own), rhythm, view)
        trace = _only(trace, ~own)


def _only(trace: Trace, chosen: np.ndarray) -> Trace:
    return trace._replace(
        cells=trace.cells[chosen], offsets=np.flatnonzero(chosen).searchsorted(trace.offsets)
    )


def _extent(trace: Trace, rhythm: Rhythm, view: Rect) -> Rect:
    motion = heat(trace.between(rhythm.start_s, rhythm.end_s))
    left, right = _span(motion.sum(axis=0), view.left, view.right)
    top, bottom = _span(motion.sum(axis=1), view.top, view.bottom)
    return Rect(left, top, right, bottom)


def _span(motion: np.ndarray, start: float, end: float) -> tuple[float, float]:
    running = motion.cumsum()
    first, last = running.searchsorted(running[-1] * np.array([_STRAY, 1 - _STRAY])).tolist()
    low, high = (start + (end - start) * cell / len(motion) for cell in (first, last + 1))
    return round(min(max(low - _ROOM, 0), 1 - MIN_SIDE), 2), round(max(min(high + _ROOM, 1), MIN_SIDE), 2)


def _overlap(one: Rect, other: Rect) -> float:
    shares = (part for part in (one.within(other), other.within(one)) if part)
    return max(((part.right - part.left) * (part.bottom - part.top) for part in shares), default=0.0)
