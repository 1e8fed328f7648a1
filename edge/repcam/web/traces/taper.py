"""Takes each zone's samples and events off the live path, and records them on a thread of its own."""

import logging
import threading
from collections import deque
from collections.abc import Callable, Iterable
from itertools import groupby

import numpy as np

from repcam.events import Event
from repcam.motion.trace import CELL_COLUMNS
from repcam.service.setup import Setup
from repcam.service.zones import Zone
from repcam.web.traces.episodes import Episodes
from repcam.web.traces.tape import trace_of
from repcam.web.traces.zone_recorder import ZoneRecorder

TAPE_BYTES = 4 << 20
_TURN_S = 1.0
_MOST_WAITING = 4096

log = logging.getLogger(__name__)

_Waiting = tuple[Zone, tuple[int, int], float, float, bytes]


class Taper:
    def __init__(self, setup: Callable[[], Setup]) -> None:
        self._setup = setup
        self.episodes = Episodes()
        self._zones: dict[str, ZoneRecorder] = {}
        self._samples: deque[_Waiting] = deque(maxlen=_MOST_WAITING)
        self._events: deque[Event] = deque(maxlen=_MOST_WAITING)
        self._closing, self._turning = threading.Event(), threading.Lock()

    def start(self) -> None:
        threading.Thread(target=self._run, name="recorder", daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def see(self, zones: Iterable[Zone]) -> None:
        """On the live path, so it only copies."""
        for zone in zones:
            if (sample := zone.pipeline.sample) is not None:
                self._samples.append((zone, sample.grid, sample.since, sample.t, sample.cells.tobytes()))

    def send(self, event: Event) -> None:
        self._events.append(event)

    def catch_up(self) -> dict[str, ZoneRecorder]:
        """Records all that waits. A zone is among those given once it has had a picture."""
        with self._turning:
            self._turn()
            return self._zones

    def _turn(self) -> None:
        events = [self._events.popleft() for _ in range(len(self._events))]
        samples = [self._samples.popleft() for _ in range(len(self._samples))]
        setup, zones = self._setup(), dict(self._zones)
        for config in setup.config.zones:
            own = (sample for sample in samples if sample[0].name == config.name)
            for (pipeline, grid), group in groupby(own, lambda sample: (sample[0].pipeline, sample[1])):
                if config.name not in zones or zones[config.name].view != pipeline.view:
                    self._tell(zones.get(config.name), events)
                    zones[config.name] = ZoneRecorder(config, pipeline, self.episodes)
                zones[config.name].zone, zones[config.name].pipeline = config, pipeline
                _, _, since, times, cells = zip(*group, strict=True)
                sizes = [len(data) // CELL_COLUMNS for data in cells]
                joined = np.frombuffer(bytearray().join(cells), np.uint8)
                zones[config.name].add(trace_of(grid, [since[0], *times], sizes, joined))
        for recorder in zones.values():
            self._tell(recorder, events)
            recorder.settle()
        self._zones = {zone.name: zones[zone.name] for zone in setup.config.zones if zone.name in zones}
        tapes = [recorder.tape for recorder in self._zones.values()]
        while sum(tape.size for tape in tapes) > TAPE_BYTES:
            max(tapes, key=lambda tape: tape.size).drop_oldest()

    def _tell(self, recorder: ZoneRecorder | None, events: list[Event]) -> None:
        for event in events:
            if recorder and event.zone == recorder.zone.name:
                recorder.tell(event)

    def _run(self) -> None:
        while not self._closing.wait(_TURN_S):
            try:
                self.catch_up()
            except Exception:  # Review may lose an episode, and must then go on
                log.exception("the page could not record some motion")
