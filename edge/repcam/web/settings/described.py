"""The config's schema, as the forms need it: each key's default, choices and limits."""

from typing import Any

from msgspec import NODEFAULT, inspect

from repcam.config import schema
from repcam.config.yaml_file import options_of
from repcam.sinks.gpio.rules import DEFAULT_PULSE_S
from repcam.web.settings.forms import KEYS


def described() -> dict[str, Any]:
    sections = {
        field.name: _struct(field.type)
        for field in _struct(inspect.type_info(schema.Config)).fields
        if field.name in KEYS
    }
    keys = {
        name: {field.encode_name: _key(field) for field in struct.fields if field.encode_name in KEYS[name]}
        for name, struct in sections.items()
    }
    keys["gpio"]["pulse_s"]["usual"] = DEFAULT_PULSE_S
    keys["notify"]["send"].pop("default")  # with none ticked, all are sent
    keys["shifts"]["days"] = {"choices": schema.DAYS}
    return {"keys": keys, "modes_of_key": schema.MODES_OF_KEY, "min_side": schema.MIN_SIDE}


def _key(field: inspect.Field) -> dict[str, Any]:
    default = field.default if field.default_factory is NODEFAULT else field.default_factory()
    choices = [value for kind in _kinds(field.type) for value in getattr(kind, "values", ())]
    return ({} if default in (NODEFAULT, None, ()) else {"default": default}) | {"choices": choices}


def _struct(kind: inspect.Type) -> inspect.StructType:
    return next(one for one in _kinds(kind) if isinstance(one, inspect.StructType))


def _kinds(kind: inspect.Type) -> list[inspect.Type]:
    """What a value of it, or an item of that, can be."""
    return [one for outer in options_of(kind) for one in options_of(getattr(outer, "item_type", outer))]
