"""Everything that the daemon reads from the user's files, loaded and checked as a whole."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from repcam.config.load import load_config
from repcam.config.schema import Activities, Config
from repcam.errors import InputError
from repcam.journal.entry import Topic
from repcam.service.bundles import Models, load_models
from repcam.sources.address import Source, parse_source


@dataclass(frozen=True)
class Arguments:
    """The command line. `bundle` and `source` override the config."""

    config: Path | None = None
    bundle: Path | None = None
    source: str | None = None
    printed: tuple[Topic, ...] = ("event",)


@dataclass(frozen=True)
class Setup:
    config: Config
    source: Source
    models: Models

    @property
    def activities(self) -> Activities:
        return self.models.activities(self.config)

    def __str__(self) -> str:
        names = dict.fromkeys(name for names in self.activities.values() for name in names)
        return f"{self.source} for {', '.join(names)}"


def load_setup(arguments: Arguments, data: bytes | None = None) -> Setup:
    """`data` is tried in the config file's place."""
    config = load_config(arguments.config, data)
    source = find_source(arguments, config)
    config, models = load_bundles(arguments, config)
    if config.mqtt and config.mqtt.ca_file:
        from repcam.sinks.mqtt.connection import tls_context

        tls_context(config.mqtt)
    return Setup(config, source, models)


def find_source(arguments: Arguments, config: Config) -> Source:
    if arguments.source is not None or arguments.config is None:
        return parse_source(config.source if arguments.source is None else arguments.source, Path())
    try:
        return parse_source(config.source, arguments.config.parent)
    except InputError as error:
        raise InputError(f"{arguments.config}: {error}") from None


def load_bundles(arguments: Arguments, config: Config) -> tuple[Config, Models]:
    if arguments.bundle:
        config = replace(config, bundle=str(arguments.bundle))
    return load_models(config, arguments.config)
