"""For the installer: `python -m repcam.web.settings.turn_on CONFIG ANSWER` adds `web:` if the answer is yes.

It fails unless the config then has the page.
"""

import sys
from pathlib import Path

from repcam.config.load import read_config
from repcam.errors import RepcamError
from repcam.system.files import replacing
from repcam.web.settings.config_text import read_settings, with_settings


def turn_on(path: Path, answer: str) -> bool:
    data = read_config(path)
    settings = read_settings(data, str(path))
    if "web" in settings or not answer.lower().startswith("y"):
        return "web" in settings
    with replacing(path) as draft:
        draft.write_bytes(with_settings(data, settings | {"web": {}}, str(path)))
        draft.chmod(0o640)
    return True


if __name__ == "__main__":
    try:
        sys.exit(not turn_on(Path(sys.argv[1]), sys.argv[2]))
    except RepcamError as error:
        sys.exit(f"repcam: {error}")
