"""The page's backup and restore, which run in a child."""

from pathlib import Path

from msgspec import Struct

from repcam.backup.make import make_backup
from repcam.backup.restore import prepare_restore


class Job(Struct, frozen=True):
    config: str
    state: str
    file: str
    restores: bool


def work(job: Job) -> None:
    config, state, file = Path(job.config), Path(job.state), Path(job.file)
    if job.restores:
        with file.open("rb") as backup:
            prepare_restore(backup, "That file", config, state)
    else:
        make_backup(config, state, file)
