"""Whether the camera delivers pictures worth looking at, and how many."""

import logging
import math

from repcam.sinks.state import Health
from repcam.sources.camera import STALL_S, Drops
from repcam.sources.frame import Frame
from repcam.sources.freeze import FreezeDetector
from repcam.sources.visibility import blindness

BLIND_AFTER_S = 1.0  # someone passing close to the lens is no fault
_LOOK_EVERY_S = 0.5
_RATE_EVERY_S = 5.0
_FIRST_FRAME_S = 15.0
_ADVICE = {
    "dark": "the picture is dark; light the scene or uncover the lens",
    "covered": "the picture shows no detail; uncover or clean the lens",
    "moved": (
        "the camera has moved too far to follow; put it back, or check the zones and accept the new view "
        "on the page or with `repcam accept-view`"
    ),
    "ok": "watching",
}
_FROZEN = "the picture froze in mid-motion; restart the camera"

log = logging.getLogger(__name__)


class CameraHealth:
    """`state` is starting, ok, lost, dark, covered or moved. A fault is logged only once."""

    def __init__(self, now: float) -> None:
        self.state, self.detail = "starting", "waiting for the camera"
        self.drops, self._clear = Drops(), "ok"  # the state while the picture is good
        self.has_belt = False
        self._frames = self._rated_frames = self._rated_drops = self._checked_frames = 0
        self._rated_at = self._frame_at = now
        self._fps, self._freeze = 0.0, FreezeDetector()
        self._look_t, self._blind_since_t = -math.inf, math.inf

    def see(self, frame: Frame) -> bool:
        """Whether `state` has changed."""
        self._frames += 1
        is_frozen = self._freeze.is_frozen(frame, has_belt=self.has_belt)
        # A lens that is covered or a lamp that goes out also ends all motion at once.
        if is_frozen and (self.detail == _FROZEN or blindness(frame) is None):
            return self.lose(_FROZEN)
        if frame.t < self._look_t:
            return False
        self._look_t = frame.t + _LOOK_EVERY_S
        if (blind := blindness(frame)) is None:
            self._blind_since_t = math.inf
            return self._become(self._clear, _ADVICE[self._clear])
        self._blind_since_t = min(self._blind_since_t, frame.t)
        return frame.t - self._blind_since_t >= BLIND_AFTER_S and self._become(blind, _ADVICE[blind])

    def set_moved(self, is_moved: bool) -> bool:
        """Whether `state` has changed."""
        was, self._clear = self._clear, "moved" if is_moved else "ok"
        return self.state == was and self._become(self._clear, _ADVICE[self._clear])

    def lose(self, cause: str) -> bool:
        """Whether that is news."""
        self._look_t, self._blind_since_t, self._fps = -math.inf, math.inf, 0.0
        if self.state == "lost":
            self.detail = cause
        return self._become("lost", cause)

    def restart(self, now: float) -> None:
        self.state, self.detail, self._frame_at = "starting", "waiting for the camera", now
        self._freeze = FreezeDetector()
        self._look_t, self._blind_since_t = -math.inf, math.inf

    def has_stalled(self, now: float) -> bool:
        if self._frames != self._checked_frames:
            self._checked_frames, self._frame_at = self._frames, now
        limit_s = _FIRST_FRAME_S if self.state == "starting" else STALL_S
        return self.state != "lost" and now - self._frame_at > limit_s

    def measure(self, now: float) -> None:
        if (span_s := now - self._rated_at) < _RATE_EVERY_S:
            return
        frames, dropped = self._frames - self._rated_frames, self.drops.count - self._rated_drops
        self._rated_at, self._rated_frames, self._rated_drops = now, self._frames, self.drops.count
        self._fps = 0.0 if self.state == "lost" else round(frames / span_s, 1)
        if dropped:
            log.warning(
                "falling behind: dropped %d of %d frames; if it goes on, use a smaller or slower stream",
                *(dropped, frames + dropped),
            )

    def report(self) -> Health:
        return Health(self.state == "ok", self.state, self._fps, self.drops.count)

    def _become(self, state: str, detail: str) -> bool:
        if state == self.state:
            return False
        if state != "ok":
            log.error("camera %s: %s", state, detail)
        elif self.state != "starting":
            log.info("the camera is back")
        self.state, self.detail = state, detail
        return True
