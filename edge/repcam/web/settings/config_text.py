"""config.yaml as plain values, and with other values."""

import codecs
import json
from typing import Any

import yaml

from repcam.config.plain import plain
from repcam.config.schema import Config
from repcam.config.yaml_file import load_yaml
from repcam.errors import InputError
from repcam.web.refusal import RefusalError
from repcam.web.settings.wording import in_a_form
from repcam.web.settings.yaml_edit import edit_yaml

Settings = dict[str, Any]
"""The keys of config.yaml whose values are not the defaults."""


def read_settings(data: bytes, name: str) -> Settings:
    return dict(plain(load_yaml(data, Config, name)))


def checked(settings: Settings) -> Settings:
    """As they would be read from a file. Raises for a wrong key or value."""
    try:
        return read_settings(json.dumps(settings).encode(), "")
    except InputError as error:
        raise in_a_form(error, "", settings) from None


def with_settings(data: bytes, settings: Settings, name: str) -> bytes:
    """The file as it must be to hold `settings`."""
    wanted = checked(settings)
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    encoding, old = marks.get(data[:2], "utf-8"), read_settings(data, name)
    try:
        edited = edit_yaml(data.decode(encoding), old, wanted).encode(encoding)
        if read_settings(edited, name) == wanted:
            return edited
    except (yaml.YAMLError, ValueError):
        pass
    raise RefusalError(f"{name} has anchors or a layout that the page cannot change here; edit it by hand")
