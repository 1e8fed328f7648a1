"""Adds `web:` to a config, or takes it out."""

import json
import re
from pathlib import Path

from repcam.config.load import read_config
from repcam.system.files import replacing
from repcam.web.settings.config_text import read_settings, with_settings

# Or a page that was kept to this device would come back open to the network.
_AS_IT_WAS = b"# `repcam page` will bring back web: "
_NOTE = re.compile(rb"(?m)^" + _AS_IT_WAS + rb"(\{.*\})\s*?(\n|\Z)")


def switch_page(path: Path, *, served: bool) -> bool:
    """Whether the file had to change."""
    data = read_config(path)
    settings = read_settings(data, str(path))
    if ("web" in settings) == served:
        return False
    note, data = _NOTE.search(data), _NOTE.sub(b"", data)
    if served:
        data = with_settings(data, settings | {"web": json.loads(note[1]) if note else {}}, str(path))
    else:
        web = settings.pop("web")
        data = with_settings(data, settings, str(path))
        data += b"\n" + _AS_IT_WAS + json.dumps(web).encode() + b"\n" if web else b""
    with replacing(path) as draft:
        draft.write_bytes(data)
        draft.chmod(0o640)
    return True
