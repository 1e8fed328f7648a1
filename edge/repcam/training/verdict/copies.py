"""Finds clips that are the same footage, also after resizing or another encoding."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from repcam.bundle.clips import Clip
from repcam.motion.trace import Trace
from repcam.recognition.features.travel import sample_moments

_STEPS, _LONGEST_S = 48, 8.0
_SAME_LENGTH_S = 0.15
_SAME_PLACE = 0.03  # of the picture's side
_SAME_COURSE = 0.9  # correlation; separate takes of a person seldom pass 0.8


def find_copies(clips: Sequence[Clip]) -> list[list[Clip]]:
    """Sets of two or more clips of one length, in which the same moves at the same place and time."""
    if not clips:
        return []
    places, courses = map(np.array, zip(*(_fingerprint(clip.trace) for clip in clips), strict=True))
    lengths_s = np.array([clip.trace.duration_s for clip in clips])
    same = courses @ courses.T > _SAME_COURSE
    for values, most in ((lengths_s, _SAME_LENGTH_S), *((axis, _SAME_PLACE) for axis in places.T)):
        same &= np.abs(values - values[:, None]) < most
    labels = np.arange(len(clips))
    for first, second in np.argwhere(np.triu(same, 1)):
        labels[labels == labels[second]] = labels[first]
    return [list(compress(clips, labels == label)) for label in np.flatnonzero(np.bincount(labels) > 1)]


def _fingerprint(trace: Trace) -> tuple[np.ndarray, np.ndarray]:
    """Where the motion is, and a unit vector of how its area and centre go to and fro."""
    sums = np.vstack([np.zeros(3), sample_moments(trace)[:, :3].cumsum(axis=0)])
    edges = trace.times[0] + np.linspace(0, min(trace.duration_s, _LONGEST_S), _STEPS + 1)
    area, x, y = (np.diff(np.interp(edges, trace.times, column)) for column in sums.T)
    centre = sums[-1, 1:] / max(sums[-1, 0], 1)
    course = np.array([area, x - centre[0] * area, y - centre[1] * area])
    # Without its trend, or any two people who cross the picture would be alike.
    course = course[:, 2:] - course[:, :-2]
    course /= np.sqrt(3) * np.linalg.norm(course, axis=1, keepdims=True) + 1e-9
    return (centre + 0.5) / trace.grid[::-1], course.ravel()
