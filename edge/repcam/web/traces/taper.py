"""Takes each zone's samples and events off the live path, and records them on a thread of its own.

They wait in one queue and are taken in their order, so a thread that is late records the same.
"""

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from repcam.events import Cycle, Event
from repcam.service.setup import Setup
from repcam.service.zones import Zone
from repcam.web.traces.episodes import Episodes, View
from repcam.web.traces.tape import Copy, pieces_of
from repcam.web.traces.zone_recorder import ZoneRecorder

TAPE_BYTES = 4 << 20
_TURN_S = 1.0
_MOST_WAITING = 8192

log = logging.getLogger(__name__)


class Taper:
    def __init__(self, setup: Callable[[], Setup], episodes: Episodes) -> None:
        self._setup, self.episodes = setup, episodes
        self._zones: dict[str, ZoneRecorder] = {}
        self._waiting: deque[Event | tuple[Zone, Copy, float]] = deque()
        self._closing, self._turning = threading.Event(), threading.Lock()

    def start(self, *others: Callable[[dict[str, ZoneRecorder]], None]) -> None:
        """`others` have their turn after each of its own."""
        threading.Thread(target=self._run, args=others, name="taper", daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def see(self, zones: Iterable[Zone]) -> None:
        """On the live path, so it only copies."""
        for zone in zones:
            if (sample := zone.pipeline.sample) is not None and len(self._waiting) < _MOST_WAITING:
                self._waiting.append((zone, Copy.of(sample), time.monotonic()))

    def send(self, event: Event) -> None:
        """A bout must not lose its start or its stop, so those have more room."""
        if len(self._waiting) < _MOST_WAITING * (1 if isinstance(event, Cycle) else 2):
            self._waiting.append(event)

    def catch_up(self) -> dict[str, ZoneRecorder]:
        """Records all that waits. A zone is among those given once it has had a picture."""
        with self._turning:
            self._turn()
            return self._zones

    def _turn(self) -> None:
        whole = self._setup().config
        configs, zones = {zone.name: zone for zone in whole.zones}, dict(self._zones)
        copies = defaultdict[str, list[Copy]](list)

        def record(name: str) -> None:
            for piece in pieces_of(copies.pop(name, ())):
                zones[name].add(piece)

        for item in [self._waiting.popleft() for _ in range(len(self._waiting))]:
            if isinstance(item, Event):
                if item.zone in zones:
                    record(item.zone)
                    zones[item.zone].tell(item)
            elif config := configs.get(item[0].name):
                (name, _, pipeline), copy, at = item
                view = View(pipeline.view, whole.camera.rotate)
                if name not in zones or zones[name].view != view:
                    record(name)
                    zones[name] = ZoneRecorder(config, pipeline, view, self.episodes)
                zones[name].zone, zones[name].pipeline, zones[name].offset = config, pipeline, at - copy.t
                copies[name].append(copy)
        for name in list(copies):
            record(name)
        self._zones = {name: zones[name] for name in configs if name in zones}
        tapes = [recorder.tape for recorder in self._zones.values()]
        while sum(tape.size for tape in tapes) > TAPE_BYTES:
            max(tapes, key=lambda tape: tape.size).drop_oldest()

    def _run(self, *others: Callable[[dict[str, ZoneRecorder]], None]) -> None:
        while not self._closing.wait(_TURN_S):
            try:
                zones = self.catch_up()
                for other in others:
                    other(zones)
            except Exception:  # Review may lose an episode, and must then go on
                log.exception("the page could not record some motion")
