"""Holds a camera's timestamps against this device's monotonic clock."""

import math

_DRIFT = 0.002  # a camera's clock may run this much slower than ours and still be on time
_TRIAL_S = 0.5
_JUMP_S = 0.5  # more than the jitter of a frame's arrival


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
    """Seconds since the source began: always rising, through reconnections and faulty timestamps.

    A frame can be late but never early. So a step in the timestamps is believed as far as our own clock has
    come, and a longer one is the camera setting its clock, which takes no time.
    """

    def __init__(self) -> None:
        self._began = False
        self._stamp: float | None = None
        self._now = self._t = 0.0
        self._step_s = 0.0  # the last one, if it was believed
        self._on_time = math.inf  # the least that `now - t` has been

    def reconnect(self) -> None:
        self._stamp, self._step_s, self._on_time = None, 0.0, math.inf

    def time_of(self, stamp: float, now: float) -> float:
        waited_s = now - self._now
        step_s = 0.0 if self._stamp is None else stamp - self._stamp
        if 0 < step_s <= now - self._on_time - self._t + _JUMP_S:
            self._t += step_s
            self._step_s = step_s
        elif self._began:
            # Frames arrive in bursts, so across a jump the last step is a better guess than the wait.
            is_jump = abs(step_s) > _JUMP_S > max(waited_s, self._step_s)
            self._t += (is_jump and self._step_s) or max(waited_s, 1e-3)
            self._step_s = 0.0
        self._on_time = min(now - self._t, self._on_time + _DRIFT * waited_s)
        self._began, self._stamp, self._now = True, stamp, now
        return self._t
