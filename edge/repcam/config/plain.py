"""A config as the plain values that its file would have."""

from typing import Any

import msgspec


def plain(value: Any) -> Any:
    """Keys that have their default are left out."""
    if isinstance(value, msgspec.Struct):
        return {
            field.encode_name: plain(item)
            for field in sorted(msgspec.structs.fields(value), key=lambda field: field.name != "name")
            if (item := getattr(value, field.name)) != _default(field)
        }
    if isinstance(value, tuple):
        return [plain(item) for item in value]
    return int(value) if isinstance(value, float) and value.is_integer() else msgspec.to_builtins(value)


def _default(field: msgspec.structs.FieldInfo) -> object:
    return field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
