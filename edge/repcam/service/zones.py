"""A recogniser for each zone, and the cycles that each has counted since it was last asked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from repcam.bundle.read import Model
from repcam.config.schema import Config, ZoneConfig
from repcam.events import Event, Reason, Start, Status
from repcam.pipeline import Pipeline
from repcam.sources.frame import Frame


class Cycles(NamedTuple):
    zone: str
    activity: str
    cycles: int


News = Event | Cycles
"""The `Cycles` between a `Start` and its `Stop` add up to the stop's count."""


class Zone:
    def __init__(self, zone: ZoneConfig, config: Config, model: Model | None) -> None:
        ignore = sorted(area.rect for area in config.ignore if area.overlaps(zone))
        self.name = zone.name
        self.identity = zone, ignore, model.digest if model else None
        self.pipeline = Pipeline(model, zone=zone.name, region=zone.rect, ignore=ignore)
        self.activity: str | None = None
        """That of the running bout."""
        self._told = 0

    def digest(self, events: Sequence[Event]) -> Iterator[News]:
        for event in events:
            if isinstance(event, Start):
                self.activity, self._told = event.activity, 0
            else:
                yield from self.cycles_up_to(event.count)
                self.activity = None
            yield event

    def cycles_up_to(self, count: int) -> Sequence[Cycles]:
        if self.activity is None or count <= self._told:
            return ()
        fresh, self._told = count - self._told, count
        return (Cycles(self.name, self.activity, fresh),)


class Zones:
    def __init__(self) -> None:
        self._zones: list[Zone] = []

    def __iter__(self) -> Iterator[Zone]:
        return iter(self._zones)

    def configure(self, config: Config, model: Model | None) -> list[News]:
        """A zone with the same rectangle, ignored areas and bundle carries on; other bouts end."""
        before, after = self._zones, [Zone(zone, config, model) for zone in config.zones]
        self._zones = [next((old for old in before if old.identity == new.identity), new) for new in after]
        gone = (zone for zone in before if zone not in self._zones)
        return [news for zone in gone for news in zone.digest(zone.pipeline.finish("changed"))]

    def feed(self, frame: Frame) -> list[News]:
        news: list[News] = []
        for zone in self._zones:
            if events := zone.pipeline.feed(frame):
                news += zone.digest(events)
            if zone.activity is not None:
                news += zone.cycles_up_to(zone.pipeline.status.count)
        return news

    def finish(self, reason: Reason) -> list[News]:
        return [news for zone in self._zones for news in zone.digest(zone.pipeline.finish(reason))]

    def running(self) -> tuple[tuple[str, str], ...]:
        return tuple((zone.name, zone.activity) for zone in self._zones if zone.activity is not None)

    def statuses(self) -> dict[str, Status]:
        return {zone.name: zone.pipeline.status for zone in self._zones}
