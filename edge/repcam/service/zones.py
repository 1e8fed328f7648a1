"""A pipeline for each zone of the config."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import asdict

from repcam.config.schema import Config, ZoneConfig
from repcam.cycles.memory import Memory
from repcam.events import Event, Reason, Status
from repcam.pipeline import Pipeline
from repcam.recognition.model import Model
from repcam.service.template_files import file_names
from repcam.sources.frame import Frame

_NOT_THE_PIPELINES = {
    "renamed_from",
    "bundle",
    "parts_per_cycle",
    "ideal_cycle_s",
    "down_after_s",
    "slow_percent",
    "odd_alarm",
}


class Zone(NamedTuple):
    name: str
    settings: object
    """All that its pipeline was made from."""
    pipeline: Pipeline


class Zones:
    def __init__(self) -> None:
        self._zones: list[Zone] = []
        self.memories: dict[str, Memory] = {}
        """By the name of the file that keeps each."""

    def __iter__(self) -> Iterator[Zone]:
        return iter(self._zones)

    def configure(self, config: Config, models: Mapping[str, Model]) -> list[Event]:
        """A zone with the same settings, ignored areas and bundle carries on; other bouts end."""
        files, before = file_names(config), self._zones
        self.memories = {name: self.memories.get(name) or Memory() for name in files.values()}
        after = [
            _zone(zone, config, models.get(zone.name), self.memories.get(files.get(zone.name, "")))
            for zone in config.zones
        ]
        self._zones = [next((old for old in before if old.settings == new.settings), new) for new in after]
        gone = (zone for zone in before if zone not in self._zones)
        return [event for zone in gone for event in zone.pipeline.finish("changed")]

    def feed(self, frame: Frame) -> list[Event]:
        return [event for zone in self._zones for event in zone.pipeline.feed(frame)]

    def finish(self, reason: Reason) -> list[Event]:
        return [event for zone in self._zones for event in zone.pipeline.finish(reason)]

    def forget(self, file_name: str) -> list[Event]:
        zones = (zone for zone in self._zones if zone.pipeline.memory is self.memories.get(file_name))
        return [event for zone in zones for event in zone.pipeline.forget()]

    def statuses(self) -> dict[str, Status]:
        return {zone.name: zone.pipeline.status for zone in self._zones}


def _zone(zone: ZoneConfig, config: Config, model: Model | None, memory: Memory | None) -> Zone:
    ignore = sorted(area.rect for area in config.ignore if area.overlaps(zone))
    own = {key: value for key, value in asdict(zone).items() if key not in _NOT_THE_PIPELINES}
    settings = own, ignore, model.digest if model else None, id(memory)
    return Zone(zone.name, settings, Pipeline(model, zone, ignore, memory))
