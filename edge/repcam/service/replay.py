"""What the daemon would make of a recording."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from repcam.config.schema import Config
from repcam.events import Alarm, Cycle, Event, Stop
from repcam.journal.history.facts import Fact
from repcam.journal.history.recorder import Recorder
from repcam.recognition.model import Model
from repcam.service.health import CameraHealth
from repcam.service.watch import Watch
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
    watch, counts = Watch(CameraHealth(0)), {zone.name: ZoneCount() for zone in config.zones}
    watch.configure(config, models)
    for event in _events(frames, watch):
        if isinstance(event, Cycle):
            counts[event.zone].cycles.append(event)
        elif isinstance(event, Stop):
            counts[event.zone].bouts.append(event)
    return counts


def record_facts(
    frames: Iterable[Frame], config: Config, models: Mapping[str, Model], began: int
) -> list[Fact]:
    """What the journal would note of a recording whose first frame is at `began` on the wall clock."""

    def wall_ms(t: float) -> int:
        return began + round(1000 * t)

    watch = Watch(CameraHealth(0), wall_ms)
    watch.log = recorder = Recorder(lambda: wall_ms(watch.t))
    recorder.adopt_zones(config.zones)
    watch.configure(config, models)
    facts = []
    for event in _events(frames, watch):
        if isinstance(event, Cycle | Alarm):
            recorder.add(event)
            facts += recorder.take()
    recorder.note_time(to_the_end=True)
    return facts + recorder.take()


def _events(frames: Iterable[Frame], watch: Watch) -> Iterator[Event | Alarm]:
    for frame in frames:
        yield from watch.see(frame)
    yield from watch.finish("shutdown")
