"""Follows a camera that has been knocked a little, and tells when it has moved too far for that."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from repcam.rect import Rect
from repcam.view.glance import Glance
from repcam.view.pose import UNMOVED, Pose
from repcam.view.registration import SHAPE, Registration

_SAME = 0.015  # of the picture: poses that lie nearer than this are one
_FARTHEST, _LEAST_IN_VIEW = 0.2, 0.75  # that is followed, and the share of each zone that must be left
_SETTLED_LOOKS, _LOST_LOOKS = 3, 6  # in a row, to believe a new pose, or that there is none
_NEW_LOOKS, _YOUNG_LOOKS = 10, 120  # a signature binds after the first, and is the mean of the second
_DROP, _FALL = 0.85, 0.7  # of the agreement: the first sets off a search, and the second does so at once
_FULL, _WEAK, _CHANCE = 0.85, 0.5, 0.3  # agreements
_RENEWAL = 0.05  # the share of a weak signature that each search replaces
_SEARCHES = 15  # that may follow each other, and then one in each `_SOON_S`
_SOON_S, _AGAIN_S = 4.0, 20.0  # between searches that find nothing new


@dataclass
class Bearings:
    """All that is kept through a restart."""

    signature: np.ndarray = field(default_factory=lambda: np.zeros((2, *SHAPE), np.float32))
    looks: int = 0
    pose: Pose = UNMOVED
    is_moved: bool = False
    areas: Sequence[Rect] = ()
    """Those that were drawn on this view."""
    hidden: Sequence[Rect] = ()
    """Those of them that have been hidden for a while."""


class Mount:
    def __init__(self, bearings: Bearings | None = None) -> None:
        self.bearings = bearings or Bearings()
        self._registration: Registration | None = None
        self._glance: Glance | None = None
        self._expected, self._agreement, self._searched_t = 1.0, 0.0, -math.inf
        self._rested_t = -math.inf  # the time since then is the ration of searches that is left
        self._candidate: Pose | None = None
        self._doubts = 0  # looks in a row that found the candidate, or no pose at all

    def watch(self, areas: Sequence[Rect]) -> None:
        """With none, any view is as good as another. Those that are all new were drawn on the present one."""
        kept = self.bearings
        is_redrawn, kept.areas = not set(areas) & set(kept.areas), areas
        if not areas or (is_redrawn and kept.pose == UNMOVED):
            self.accept()

    def accept(self) -> None:
        """The present view becomes the right one."""
        self.bearings, self._glance, self._doubts = Bearings(areas=self.bearings.areas), None, 0

    def look(self, glance: Glance, t: float, *, is_new: bool) -> None:
        """`is_new` is False if the glance is as it was."""
        kept = self.bearings
        if not kept.areas:
            return
        if glance is not self._glance or not self._registration:
            self._glance, self._registration, is_new = glance, Registration(glance, kept.signature), True
        registration = self._registration
        if not kept.looks:
            self._learn(registration, 1.0)
        if is_new:
            self._agreement = registration.agreement(kept.pose)
        left = max(self._agreement, _CHANCE / 2) / max(self._expected, _CHANCE / 2)
        is_due = abs(t - self._searched_t) > self._wait_s(left)
        self._rested_t = min(max(self._rested_t, t - _SEARCHES * _SOON_S), t)
        if is_due and t - self._rested_t >= _SOON_S:
            self._rested_t += _SOON_S
            self._search(registration, glance.aspect, t)
        elif not (is_due or kept.is_moved):
            self._expected = max(self._expected, self._agreement)
            if kept.looks < _YOUNG_LOOKS and left >= _DROP:
                self._learn(registration, 1 / (kept.looks + 1), is_new)

    def _wait_s(self, left: float) -> float:
        """From one search to the next. `left` is the share of the expected agreement that there is."""
        is_moved = self.bearings.is_moved
        if self._doubts or left < _FALL or (is_moved and left > 1 / _FALL):
            return -1
        if left < _DROP:
            return _SOON_S
        return _AGAIN_S / 2 if is_moved else _AGAIN_S if self._agreement < _FULL else math.inf

    def _search(self, registration: Registration, aspect: float, t: float) -> None:
        kept = self.bearings
        found = self._locate(registration)
        is_moved = not (found and self._can_follow(found, aspect))
        if is_moved == kept.is_moved and (is_moved or found == kept.pose):
            self._doubts, self._expected, self._searched_t = 0, self._agreement, t
            if not is_moved and (self._agreement < _WEAK or kept.looks < _YOUNG_LOOKS):
                # The scene itself has changed, as at dusk.
                self._learn(registration, max(_RENEWAL, 1 / (kept.looks + 1)))
            return
        # A pose that is to be followed must have come to rest.
        is_same = is_moved or bool(found and self._candidate and found.distance(self._candidate) < _SAME)
        self._doubts, self._candidate = self._doubts * is_same + 1, found
        if kept.looks < _NEW_LOOKS:
            self.accept()
        elif self._doubts >= (_SETTLED_LOOKS if found else _LOST_LOOKS):
            kept.is_moved = is_moved
            kept.pose = found if found and not is_moved and found.distance(UNMOVED) >= _SAME else UNMOVED
            self._agreement = self._expected = registration.agreement(kept.pose)
            self._doubts, self._searched_t = 0, t

    def _locate(self, registration: Registration) -> Pose | None:
        kept, agreement = self.bearings, self._agreement
        best = registration.search(kept.pose, widely=agreement < max(_WEAK, _FALL * self._expected))
        if registration.prefers(best, kept.pose) and best.distance(kept.pose) >= _SAME:
            return best
        # Faint agreement is no chance if no other pose has more. A moved camera must show more than that.
        is_peak = best.distance(kept.pose) < 2 * _SAME and agreement > _CHANCE / 2
        is_there = (is_peak and agreement > _CHANCE) if kept.is_moved else (is_peak or agreement > _CHANCE)
        return kept.pose if is_there else None

    def _can_follow(self, pose: Pose, aspect: float) -> bool:
        shares = (pose.share_in_view(area, aspect) for area in self.bearings.areas)
        return pose.distance(UNMOVED) <= _FARTHEST and all(share >= _LEAST_IN_VIEW for share in shares)

    def _learn(self, registration: Registration, share: float, is_new: bool = True) -> None:
        if is_new:
            registration.learn(self.bearings.pose, share)
        self.bearings.looks += 1
