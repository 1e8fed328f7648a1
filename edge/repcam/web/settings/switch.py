"""Adds `web:` to a config, or takes it out."""

from pathlib import Path

from repcam.config.load import read_config
from repcam.system.files import replacing
from repcam.web.settings.config_text import read_settings, with_settings


def switch_page(path: Path, *, served: bool) -> bool:
    """Whether the file had to change."""
    data = read_config(path)
    settings = read_settings(data, str(path))
    if ("web" in settings) == served:
        return False
    others = {key: value for key, value in settings.items() if key != "web"}
    with replacing(path) as draft:
        draft.write_bytes(with_settings(data, others | {"web": {}} if served else others, str(path)))
        draft.chmod(0o640)
    return True
