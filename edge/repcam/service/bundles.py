"""The bundle by which each zone names its work."""

from pathlib import Path

from msgspec.structs import replace

from repcam.config.load import match_activities, match_zone_activities
from repcam.config.schema import Activities, Config
from repcam.errors import InputError
from repcam.loading import load_model
from repcam.pipeline import activities
from repcam.recognition.model import Model
from repcam.recognition.recipe import DEFAULT


class Models(dict[str, Model]):
    """By the zone's name. A zone that only counts has one only for its shown cycles."""

    @property
    def needs_colour(self) -> bool:
        return any(model.needs_colour for model in self.values())

    def activities(self, config: Config) -> Activities:
        return {zone.name: activities(zone, self.get(zone.name)) for zone in config.zones}

    def warm_up(self, config: Config) -> None:
        from repcam.jit.warm_up import compile_kernels, warm_up

        for model in list({model.digest: model for model in self.values()}.values()) or (None,):
            warm_up(model, places=bool(config.places), lines=any(zone.line for zone in config.zones))
        if config.web:  # it tells kinds of work apart with no bundle
            compile_kernels(DEFAULT)


def load_models(config: Config, path: Path | None) -> tuple[Config, Models]:
    """Reads each file once. The config comes back with its activities spelt as the bundles spell them."""
    files = {bundle: load_model(Path(bundle)) for bundle in config.bundles}
    models = Models()
    for zone in config.zones:
        if (bundle := config.bundle_of(zone)) and (files[bundle].lessons or not zone.cycle_s):
            models[zone.name] = files[bundle]
        elif zone.bundle:
            raise InputError(
                f"{path}: zone {zone.name} has `cycle_s` and only counts, so it takes nothing from a "
                "`bundle` but shown cycles, and this one has none; keep one"
            )
    unlimited = tuple(replace(zone, activities=(), unknown=False) for zone in config.zones)
    config = match_zone_activities(config, models.activities(replace(config, zones=unlimited)), path)
    return match_activities(config, models.activities(config), path), models
