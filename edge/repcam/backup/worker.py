"""The page's backup and restore, which run in a child."""

from pathlib import Path

from msgspec import Struct

from repcam.backup.make import make_backup
from repcam.backup.restore import prepare_restore
from repcam.config.load import load_config
from repcam.errors import InputError
from repcam.service.checkup import check_pins
from repcam.web.settings.switch import switch_page


class Job(Struct, frozen=True):
    config: str
    state: str
    file: str
    restores: bool


def work(job: Job) -> None:
    config, state, file = Path(job.config), Path(job.state), Path(job.file)
    if job.restores:
        with file.open("rb") as backup:
            prepare_restore(backup, "That file", config, state, _keep_the_way_in)
    else:
        make_backup(config, state, file)


def _keep_the_way_in(config: Path) -> None:
    """Whoever restores on the page may have no other, so repcam must start again, and with a page."""
    for finding in check_pins(load_config(config).gpio, at_boot=False):
        if finding.exit_status:
            raise InputError(f"has a pin that this device cannot use ({finding.part}: {finding.text})")
    switch_page(config, served=True)
