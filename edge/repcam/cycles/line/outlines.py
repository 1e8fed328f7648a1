"""Cuts what covers the line into stretches, and measures the seam in each."""

from typing import NamedTuple

import numpy as np

from repcam.cycles.line import parameters as tuned
from repcam.kernels import frame_kernel
from repcam.motion.strip import ALONG, ON_LINE


class Stretch(NamedTuple):
    """Covered places side by side."""

    first: int
    last: int
    evidence: float
    """Its places, each counted up to three times by its contrast."""

    @property
    def is_solid(self) -> bool:
        """Whether it is plain enough to be an item beside others, and not a piece of a faint one."""
        places = self.last + 1 - self.first
        return places >= tuned.SOLID_PLACES and self.evidence >= tuned.SOLID * places

    def meets(self, other: "Stretch") -> bool:
        return self.first <= other.last and other.first <= self.last

    def joined(self, other: "Stretch") -> "Stretch":
        return Stretch(
            min(self.first, other.first), max(self.last, other.last), self.evidence + other.evidence
        )


def stretches(covered: np.ndarray) -> list[Stretch]:
    count = _cut(covered, found := np.empty((ALONG // 2, 3)))
    return [Stretch(int(first), int(last), evidence) for first, last, evidence in found[:count].tolist()]


@frame_kernel
def _cut(covered: np.ndarray, found: np.ndarray) -> int:
    """A gap that is narrower than a place shows only as a deep valley."""
    count, is_open = 0, False
    for place in range(ALONG):
        before = after = 0.0
        for away in range(1, 3):
            before = max(before, covered[max(place - away, 0)])
            after = max(after, covered[min(place + away, ALONG - 1)])
        is_covered = covered[place] > tuned.VALLEY * min(before, after)
        if is_covered and not is_open:
            found[count, 0], found[count, 2], count = place, 0, count + 1
        if is_covered:
            found[count - 1, 1] = place
            found[count - 1, 2] += min(covered[place], 3)
        is_open = is_covered
    return count


@frame_kernel
def seam(cells: np.ndarray, shift: int, first: int, last: int) -> tuple[float, float, float]:
    """Of the slices that have just passed: the strongest and the mean edge that shows at both sides of an
    item, which a label does not; and the strongest in its middle, where a step in its outline has none."""
    most = total = middle = 0.0
    for row in range(ON_LINE + min(shift + 1, 0), ON_LINE + 1 + max(shift - 1, 0)):
        near = far = 0.0
        for place in range(max(first - 1, 0), min(last + 2, ALONG)):
            ahead = cells[row + 1, place]
            edge = max(abs(ahead - cells[row, place]), abs(ahead - cells[row - 1, place]))
            near = max(near, edge) if place <= first + 1 else near
            far = max(far, edge) if place >= last - 1 else far
            middle = max(middle, edge) if abs(2 * place - first - last) <= 2 else middle
        most, total = max(most, min(near, far)), total + min(near, far)
    return most, total / abs(shift), middle
