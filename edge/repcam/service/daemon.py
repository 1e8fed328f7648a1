"""The main loop: watches over the capture thread, feeds the watchdog, reloads and shuts down."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from repcam.cycles.parameters import LEAST_S
from repcam.errors import InputError, RepcamError
from repcam.events import Alarm, Cycle, Event
from repcam.service import folders
from repcam.service.capture import STUCK_S, Capture, Feed
from repcam.service.health import CameraHealth
from repcam.service.host import ViewerLoader
from repcam.service.learnt import Learnt
from repcam.service.outputs import Outputs
from repcam.service.reload import ADOPT_S, READY_S, Reload
from repcam.service.setup import Arguments, Setup, load_setup
from repcam.service.watch import Watch
from repcam.sinks.gpio.boot_levels import hold_off_at_boot
from repcam.sources.camera import STALL_S, CameraError
from repcam.sources.frame import Frame
from repcam.system.log import ASKED_FOR
from repcam.system.memory import stay_out_of_swap
from repcam.system.notify import Notifier

if TYPE_CHECKING:
    from repcam.shop.shop import Shop

TURN_S = 0.25
_FILE_STALL_S = 60.0  # longer than for a camera, since no later run ends a file's bouts
_ALARMS = "alarms"  # the journal's note


class Reloaded(NamedTuple):
    setup: Setup
    adopted: Reload


Request = Literal["stop", "reload", "source_ended"] | Reloaded | Exception

log = logging.getLogger(__name__)


class Daemon:
    """One lock guards the watch and the outputs. A hang in recognition therefore stops the main loop
    too, which turns the pins off and starves the watchdog. A hang in the camera holds no lock."""

    def __init__(
        self,
        arguments: Arguments,
        requests: "queue.SimpleQueue[Request]",
        load_page: ViewerLoader | None = None,
    ) -> None:
        self.camera_released, self.must_restart = True, False
        self.arguments, self._requests = arguments, requests
        self._lock, self._reloads = threading.Lock(), queue.SimpleQueue[Reload | None]()
        self._notifier = Notifier()
        self.setup = load_setup(arguments)
        self._live = self.setup.source.kind != "file"
        self._feed: Feed | None = None
        self._status = ""
        self._faults: list[str] = []
        self._boot_faults: list[str] = []
        self._health = CameraHealth(time.monotonic())
        self._outputs = Outputs(self, load_page, live=self._live)
        self._watch = Watch(self._health, _wall_clock(self.setup), self._outputs.journal)
        # Replaying a file must neither use nor change what the camera has learnt.
        is_kept, state = self._live and arguments.config, folders.state_folder(arguments.config)
        self._learnt = Learnt(state, self.setup, self._watch) if is_kept else None

    def prepare(self) -> None:
        """Claims the pins first, so that they are held off through a long compilation."""
        self._outputs.configure(self.setup)
        journal = self._outputs.journal
        self._outputs.adopt(self.setup)
        journal.start()
        self._notifier.status("compiling the kernels")
        self.setup.models.warm_up(self.setup.config)
        if self._live:
            stay_out_of_swap()
        self._watch.monitors.recall(journal.note(_ALARMS))
        if self._learnt:
            self._send(self._learnt.configure_watch(self.setup))
        else:
            self._send(self._watch.configure(self.setup.config, self.setup.models))
        self._send(self._watch.monitors.follow(journal.starts(), self._watch.t))

    def run(self) -> None:
        """Returns on a request to stop, and at the end of a file."""
        self._health.restart(time.monotonic())
        self._feed = _feed_of(self.setup)
        capture = Capture(self._feed, self, self._health.drops)
        threading.Thread(target=self._serve_reloads, name="reload", daemon=True).start()
        self._notifier.send("READY=1")
        if self._live:
            log.info("ready: watching %s", self.setup)
        try:
            self._loop(capture)
        finally:
            self._notifier.send("STOPPING=1")
            self._reloads.put(None)
            self._stop_watching()
            if self._learnt and self._feed is None:
                self._learnt.close()
            self.camera_released = capture.close()

    def close(self) -> None:
        self._outputs.close()

    @property
    def camera_detail(self) -> str:
        return self._health.detail

    def reload(self) -> None:
        self._reloads.put(done := Reload())
        done.wait(READY_S)

    def restart(self) -> None:
        self.must_restart = True
        self._requests.put("stop")

    @property
    def shop(self) -> "Shop | None":
        return self._outputs.shop

    def on_frame(self, feed: Feed, frame: Frame) -> None:
        while not self._live and self._outputs.journal.crowded and self._feed and self._outputs.check()[0]:
            time.sleep(TURN_S)  # a file can wait for a slow reader
        with self._lock:
            if feed is not self._feed:
                return
            if self._learnt and not self._learnt.has_met_camera:
                self._send(self._learnt.meet_camera(self.setup))
            events = self._watch.see(frame)
            if self._watch.has_news or not all(isinstance(event, Cycle) for event in events):
                self._tell(events)
            elif events:
                self._outputs.send(events)
            if page := self._outputs.page:
                seen = self._watch.sights.lookout.corrected(frame)
                page.see(seen, self._watch.zones if self._health.state == "ok" else ())

    def on_camera_error(self, feed: Feed, error: CameraError) -> None:
        with self._lock:
            if feed is self._feed:
                self._lose_camera(str(error))

    def on_end(self, error: Exception | None) -> None:
        self._requests.put(error or "source_ended")

    def _loop(self, capture: Capture) -> None:
        draining = False
        while self._turn(capture) or not draining:
            try:
                request = self._requests.get(timeout=TURN_S)
            except queue.Empty:
                continue
            if isinstance(request, Exception):
                raise request
            if isinstance(request, Reloaded):
                self._adopt(request, capture)
            elif request == "reload":
                self._reloads.put(done := Reload())
                done.add_done_callback(_log_refusal)
            elif request == "source_ended":
                self._stop_watching()
                if self._watch.t < LEAST_S:
                    log.warning("%s lasts %.1f s, too short to hold a bout", self.setup.source, self._watch.t)
                draining = True  # a file is read faster than its pulses and events can be sent
            else:
                return

    def _turn(self, capture: Capture) -> bool:
        """Whether the sinks are still delivering."""
        with self._lock:
            now = time.monotonic()
            if self._live and self._health.has_stalled(now):
                self._lose_camera(f"{self.setup.source} sends no frames; check its cable and its power")
            self._health.measure(now)
            busy, faults = self._outputs.check()
            for doubt in (doubts := self._watch.doubts() + self._boot_faults):
                if doubt not in self._faults:
                    log.warning("%s", doubt)
            self._faults = doubts + faults
            if self._learnt and (events := self._learnt.keep()):
                self._send(events)
            alarms = self._watch.monitors.follow(self._outputs.journal.starts(), self._watch.t)
            self._tell(alarms + self._watch.check_shift())
            status = "; ".join([self._health.detail, *self._faults])
        if self._live and capture.is_stuck(now):
            raise RepcamError(f"the camera's driver has not answered for {STUCK_S:g} s; restart repcam")
        if status != self._status:
            self._status = status
            self._notifier.status(status)
        self._notifier.alive(now)
        return busy

    def _lose_camera(self, cause: str) -> None:
        if self._health.lose(cause):
            self._tell(self._watch.finish("camera_lost"))

    def _stop_watching(self) -> None:
        if not self._lock.acquire(timeout=(limit_s := STALL_S if self._live else _FILE_STALL_S)):
            log.error("recognition has not answered for %g s; stopping without ending its bouts", limit_s)
            return  # closing the pins needs no lock
        try:
            self._feed = None
            self._tell(self._watch.finish("shutdown"))
        finally:
            self._lock.release()

    def _tell(self, events: Sequence[Event | Alarm]) -> None:
        # The pins' levels follow the state, so a stop and a start in one frame cause no glitch.
        self._send(events)
        self._show()

    def _send(self, events: Sequence[Event | Alarm]) -> None:
        self._outputs.send(events, {_ALARMS: self._watch.monitors.note})

    def _show(self) -> None:
        self._outputs.show(self._watch, self._faults, self._feed is not None)

    def _serve_reloads(self) -> None:
        """Off the main loop, since a new bundle may need kernels that take minutes to compile. One thread
        does them all, as the C library would keep a heap of freed memory for each."""
        self._hold_pins_off_at_boot()
        while done := self._reloads.get():
            try:
                setup = load_setup(self.arguments)
                if not self._live or setup.source.kind == "file":
                    raise InputError("a file as source needs a restart")
                setup.models.warm_up(setup.config)
                self._outputs.import_sinks(setup.config)
                self._requests.put(Reloaded(setup, done))
                done.wait(ADOPT_S)
            except Exception as error:
                done.refuse(error)
            else:
                self._hold_pins_off_at_boot()

    def _hold_pins_off_at_boot(self) -> None:
        try:
            hold_off_at_boot(self.setup.config.gpio)
            self._boot_faults = []
        except (RepcamError, OSError) as error:
            self._boot_faults = [f"a pin may be on while the Pi boots: {error}"]

    def _adopt(self, request: Reloaded, capture: Capture) -> None:
        setup, adopted = request
        with self._lock:
            if not adopted.claim():
                return
            try:
                self._outputs.configure(setup)
            except (RepcamError, OSError) as error:
                adopted.set_exception(error)
                return
            self.setup, events = setup, self._watch.configure(setup.config, setup.models)
            if (feed := _feed_of(setup)) != self._feed:
                events += self._watch.finish("changed")
                self._feed = feed
                if self._learnt:
                    self._learnt.leave_camera()
                self._health.restart(time.monotonic())
                capture.switch(feed)
            self._send(events)  # under the zones' old names
            self._outputs.adopt(setup)
            self._show()
        log.info("reloaded: watching %s", setup, extra=ASKED_FOR)
        adopted.set_result(None)


def _log_refusal(reload: Future[None]) -> None:
    if error := reload.exception():
        log.error("not reloaded, the old settings stay: %s", error, extra=ASKED_FOR)


def _feed_of(setup: Setup) -> Feed:
    return Feed(setup.source, setup.config.camera, setup.models.needs_colour)


def _wall_clock(setup: Setup) -> Callable[[float], int]:
    """Shifts go by the time at which a file was recorded, if it states one."""
    if setup.source.kind == "file" and setup.config.shifts:
        from repcam.sources.dating import recorded_at

        if began := recorded_at(Path(setup.source.address))[0]:
            return lambda t: began + round(1000 * t)
    return lambda _: time.time_ns() // 1_000_000
