"""The page's backup and restore, which run in a child."""

from functools import partial
from pathlib import Path

from msgspec import Struct

from repcam.backup.make import make_backup
from repcam.backup.restore import prepare_restore
from repcam.config.load import load_config, read_config
from repcam.errors import InputError
from repcam.service.checkup import check_pins
from repcam.service.setup import Arguments, find_source
from repcam.system.files import write_private
from repcam.web.settings.config_text import read_settings, with_settings


class Job(Struct, frozen=True):
    config: str
    state: str
    file: str
    restores: bool


def work(job: Job) -> None:
    config, state, file = Path(job.config), Path(job.state), Path(job.file)
    if job.restores:
        with file.open("rb") as backup:
            prepare_restore(backup, "That file", config, state, partial(_keep_the_way_in, config))
    else:
        make_backup(config, state, file)


def _keep_the_way_in(present: Path, restored: Path) -> None:
    """Whoever restores on the page may have no other, so repcam must start again, with the same page."""
    config = load_config(restored)
    try:
        is_live = find_source(Arguments(), config).kind != "file"
    except InputError:
        is_live = False
    if not is_live:
        raise InputError("has a `source` that is no camera")
    for finding in check_pins(config.gpio, at_boot=False):
        if finding.exit_status:
            raise InputError(f"has a pin that this device cannot use ({finding.part}: {finding.text})")
    web, data = read_settings(read_config(present), str(present)).get("web", {}), read_config(restored)
    settings = read_settings(data, restored.name) | {"web": web}
    write_private(restored, with_settings(data, settings, restored.name))
