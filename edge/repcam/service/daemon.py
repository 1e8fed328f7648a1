"""The main loop: watches over the capture thread, feeds the watchdog, reloads and shuts down."""

import logging
import math
import queue
import threading
import time
from collections.abc import Sequence
from typing import Literal

from repcam.cycles.evidence import LEAST_S
from repcam.errors import InputError, RepcamError
from repcam.jit.warm_up import warm_up
from repcam.service.capture import STUCK_S, Capture, Feed
from repcam.service.health import CameraHealth
from repcam.service.reporter import Reporter
from repcam.service.setup import Arguments, Setup, load_setup
from repcam.service.zones import Cycles, News, Zones
from repcam.sinks.gpio.rules import PinInputs
from repcam.sources.camera import STALL_S, CameraError
from repcam.sources.frame import Frame
from repcam.system.log import ASKED_FOR
from repcam.system.notify import Notifier

TURN_S = 0.25
_STATE_EVERY_S = 0.95  # every fourth turn

Request = Literal["stop", "reload", "source_ended"] | Setup | Exception

log = logging.getLogger(__name__)


class Daemon:
    """One lock guards the zones, health and outputs. A hang in recognition therefore stops the main loop
    too, which turns the pins off and starves the watchdog. A hang in the camera holds no lock."""

    def __init__(self, arguments: Arguments, requests: "queue.SimpleQueue[Request]") -> None:
        self.camera_released = True
        self._arguments, self._requests = arguments, requests
        self._lock, self._reloading = threading.Lock(), threading.Lock()
        self._notifier, self._zones = Notifier(), Zones()
        self._setup = load_setup(arguments)
        self._live = self._setup.source.kind != "file"
        self._feed: Feed | None = None
        self._seen_s = 0.0
        self._state_due, self._status, self._lines_lost = -math.inf, "", 0
        self._health = CameraHealth(time.monotonic())
        self._reporter = Reporter(arguments.config, live=self._live)

    def prepare(self) -> None:
        """Claims the pins first, so that they are held off through a long compilation."""
        self._reporter.configure(self._setup)
        self._notifier.status("compiling the kernels")
        warm_up(self._setup.model)
        self._zones.configure(self._setup.config, self._setup.model)

    def run(self) -> None:
        """Returns on a request to stop, and at the end of a file."""
        self._health.restart(time.monotonic())
        self._feed = _feed_of(self._setup)
        capture = Capture(self._feed, self, self._health.drops)
        self._notifier.send("READY=1")
        if self._live:
            log.info("ready: watching %s for %s", self._setup.source, ", ".join(self._setup.activities))
        try:
            self._loop(capture)
        finally:
            self._notifier.send("STOPPING=1")
            self._stop_watching()
            self.camera_released = capture.close()

    def close(self) -> None:
        self._reporter.close()
        if self._reporter.lines.lost and not self._live:
            raise RepcamError(f"{self._reporter.lines.lost} event lines could not be written")

    def on_frame(self, feed: Feed, frame: Frame) -> None:
        with self._lock:
            if feed is not self._feed:
                return
            self._seen_s = frame.t
            if self._health.see(frame):
                self._tell_change(() if self._health.state == "ok" else self._zones.finish("camera_lost"))
            if self._health.state == "ok" and (news := self._zones.feed(frame)):
                if all(isinstance(item, Cycles) for item in news):
                    self._reporter.tell(news)
                else:
                    self._tell_change(news)

    def on_camera_error(self, feed: Feed, error: CameraError) -> None:
        with self._lock:
            if feed is self._feed:
                self._lose_camera(str(error))

    def on_end(self, error: Exception | None) -> None:
        self._requests.put(error or "source_ended")

    def _loop(self, capture: Capture) -> None:
        draining = False
        while not draining or self._reporter.pins.pulsing:
            self._turn(capture)
            try:
                request = self._requests.get(timeout=TURN_S)
            except queue.Empty:
                continue
            if isinstance(request, Exception):
                raise request
            if isinstance(request, Setup):
                self._adopt(request, capture)
            elif request == "reload":
                threading.Thread(target=self._reload, name="reload", daemon=True).start()
            elif request == "source_ended":
                self._stop_watching()
                if self._seen_s < LEAST_S:
                    log.warning("%s lasts %.1f s, too short to hold a bout", self._setup.source, self._seen_s)
                draining = True  # a file is read faster than its pulses can be sent
            else:
                return

    def _turn(self, capture: Capture) -> None:
        with self._lock:
            now = time.monotonic()
            if self._live and self._health.has_stalled(now):
                self._lose_camera(f"{self._setup.source} sends no frames; check its cable and its power")
            self._health.measure(now)
            self._show_pins()
            if now >= self._state_due:
                self._tell_state()
            status = self._health.detail
        if failure := self._reporter.pins.failure:
            raise RepcamError(f"a pin cannot be switched ({failure}); check the GPIO hardware")
        if self._live and capture.is_stuck(now):
            raise RepcamError(f"the camera's driver has not answered for {STUCK_S:g} s; restart repcam")
        if self._reporter.lines.lost > self._lines_lost:
            if not self._live:
                raise RepcamError("standard output is closed or full")
            self._lines_lost = self._reporter.lines.lost
            log.warning("standard output is blocked or closed; %d event lines lost", self._lines_lost)
        if status != self._status:
            self._status = status
            self._notifier.status(status)
        self._notifier.alive(now)

    def _lose_camera(self, cause: str) -> None:
        if self._health.lose(cause):
            self._tell_change(self._zones.finish("camera_lost"))

    def _stop_watching(self) -> None:
        if not self._lock.acquire(timeout=STALL_S if self._live else -1):
            return  # recognition hangs; closing the pins needs no lock
        try:
            self._feed = None
            self._tell_change(self._zones.finish("shutdown"))
        finally:
            self._lock.release()

    def _tell_change(self, news: Sequence[News]) -> None:
        # The pins see only the outcome, so a stop and a start in one frame cause no glitch.
        self._show_pins()
        self._reporter.tell(news)
        self._tell_state()

    def _show_pins(self) -> None:
        healthy = self._feed is not None and self._health.state == "ok"
        self._reporter.pins.show(PinInputs(self._zones.running(), healthy))

    def _tell_state(self) -> None:
        self._state_due = time.monotonic() + _STATE_EVERY_S
        self._reporter.tell_state(self._zones.statuses(), self._health.report())

    def _reload(self) -> None:
        """Off the main loop, since a new bundle may need kernels that take minutes to compile."""
        with self._reloading:
            try:
                setup = load_setup(self._arguments)
                if not self._live or setup.source.kind == "file":
                    raise InputError("a file as source needs a restart")
                warm_up(setup.model)
            except Exception as error:
                _refuse_reload(error)
            else:
                self._requests.put(setup)

    def _adopt(self, setup: Setup, capture: Capture) -> None:
        with self._lock:
            try:
                self._reporter.configure(setup)
            except (RepcamError, OSError) as error:
                _refuse_reload(error)
                return
            self._setup, news = setup, self._zones.configure(setup.config, setup.model)
            if (feed := _feed_of(setup)) != self._feed:
                news += self._zones.finish("changed")
                self._feed = feed
                self._health.restart(time.monotonic())
                capture.switch(feed)
            self._tell_change(news)
        log.info("reloaded: watching %s for %s", setup.source, ", ".join(setup.activities), extra=ASKED_FOR)


def _feed_of(setup: Setup) -> Feed:
    return Feed(setup.source, setup.config.camera, setup.needs_colour)


def _refuse_reload(error: Exception) -> None:
    log.error("not reloaded, the old settings stay: %s", error, extra=ASKED_FOR)
