"""What the daemon would count in each zone of a recording."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from repcam.config.schema import Config
from repcam.events import Cycle, Event, Stop
from repcam.recognition.model import Model
from repcam.service.health import CameraHealth
from repcam.service.zones import Zones
from repcam.sources.frame import Frame


@dataclass
class ZoneCount:
    cycles: list[Cycle] = field(default_factory=list)
    bouts: list[Stop] = field(default_factory=list)

    @property
    def totals(self) -> dict[str, int]:
        return dict(Counter(cycle.activity for cycle in self.cycles))

    @property
    def cadence_hz(self) -> float | None:
        timed = [(bout.count, bout.count / bout.cadence_hz) for bout in self.bouts if bout.cadence_hz]
        seconds = sum(seconds for _, seconds in timed)
        return sum(count for count, _ in timed) / seconds if seconds else None


def count_zones(frames: Iterable[Frame], config: Config, models: Mapping[str, Model]) -> dict[str, ZoneCount]:
    zones, counts = Zones(), {zone.name: ZoneCount() for zone in config.zones}
    zones.configure(config, models)
    for event in _events(frames, zones):
        if isinstance(event, Cycle):
            counts[event.zone].cycles.append(event)
        elif isinstance(event, Stop):
            counts[event.zone].bouts.append(event)
    return counts


def _events(frames: Iterable[Frame], zones: Zones) -> Iterator[Event]:
    health = CameraHealth(0)
    for frame in frames:
        if health.see(frame) and health.state != "ok":
            yield from zones.finish("camera_lost")
        if health.state == "ok":
            yield from zones.feed(frame)
    yield from zones.finish("shutdown")
