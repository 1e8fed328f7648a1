"""Holds a camera's timestamps against this device's monotonic clock."""

import math

_DRIFT = 0.002  # a camera's clock may run this much slower than ours and still be on time
_TRIAL_S = 0.5
_JUMP_S = 3.0  # more than any backlog that is skipped


class Lag:
    """Tells when frames come out of a backlog, which skipping them will clear."""

    def __init__(self, limit_s: float) -> None:
        self._limit_s = limit_s
        self._on_time = math.inf  # the least that `now - stamp` has been
        self._now = 0.0
        self._trial: tuple[float, float] | None = None

    def is_late(self, stamp: float, now: float) -> bool:
        offset = now - stamp
        self._on_time = min(offset, self._on_time + _DRIFT * (now - self._now))
        self._now = now
        if offset - self._on_time <= self._limit_s:
            self._trial = None
            return False
        if self._trial is None:
            self._trial = now, offset
        elif now - self._trial[0] >= _TRIAL_S:
            if offset > self._trial[1] - 0.2 * _TRIAL_S:
                # Skipping gains nothing, so the delay is the camera's or the network's, not a backlog.
                self._on_time, self._trial = offset, None
                return False
            self._trial = now, offset
        return True


class Timeline:
    """Seconds since the source began: always rising, through reconnections and faulty timestamps."""

    def __init__(self) -> None:
        self._began = False
        self._stamp: float | None = None
        self._now = self._t = 0.0

    def reconnect(self) -> None:
        self._stamp = None

    def time_of(self, stamp: float, now: float) -> float:
        if not self._began:
            self._began = True
        elif self._stamp is not None and 0 < stamp - self._stamp <= now - self._now + _JUMP_S:
            self._t += stamp - self._stamp
        else:
            self._t += max(now - self._now, 1e-3)
        self._stamp, self._now = stamp, now
        return self._t
