"""`repcam backup` and `repcam restore`"""

import os
from pathlib import Path

import click

from repcam.commands import options
from repcam.errors import InputError, RepcamError
from repcam.system.files import check_destination


@click.command()
@options.installed_config
@click.option(
    "-o", "--output", required=True, type=click.Path(path_type=Path), metavar="FILE", help="The backup."
)
def backup(config: Path | None, output: Path) -> None:
    """Write the config, bundles, templates and journal to one file.

    It is safe beside the running service. The file has the config's passwords, so keep it safe.
    """
    from repcam.backup.make import make_backup, may_replace
    from repcam.service.folders import service_state_folder

    if config is None:
        raise InputError("give the --config that `repcam run` watches with")
    check_destination(output)
    if not may_replace(output):
        raise InputError(f"{output}: exists, and is no backup; give another name")
    for warning in make_backup(config, service_state_folder(config), output):
        click.echo(f"repcam: {warning}", err=True)
    if user := os.environ.get("SUDO_UID"):  # or she could not copy it off the device
        os.chown(output, int(user), int(os.environ.get("SUDO_GID", -1)))
    click.echo(output)


@click.command()
@options.installed_config
@click.argument("file", type=click.Path(path_type=Path, readable=False))
def restore(config: Path | None, file: Path) -> None:
    """Put a backup in the place of the config, bundles, templates and journal.

    Stop the service first. What is replaced is kept, and a damaged file changes nothing.
    """
    from repcam.backup.restore import finish_restore, prepare_restore
    from repcam.journal.shifts import local
    from repcam.journal.store import is_claimed
    from repcam.service import folders

    if config is None:
        raise InputError(
            "give --config: the file that `repcam run` will watch with, which need not exist yet"
        )
    if (state := folders.service_state_folder(config)) == folders.SERVICE_STATE and not state.is_dir():
        raise InputError("the service has not run yet; start it once with `sudo systemctl start repcam`")
    if not file.is_file():
        raise InputError(f"{file}: is no file; give one that `repcam backup` or the page has made")
    state.mkdir(parents=True, exist_ok=True)
    if is_claimed(state):
        raise RepcamError(
            "repcam is running; stop it with `sudo systemctl stop repcam`, or restore on its page"
        )
    if (state / folders.RESTORE).exists():
        finish_restore(config, state)
    with file.open("rb") as opened:
        manifest = prepare_restore(opened, str(file), config, state)
    kept = finish_restore(config, state)
    click.echo(f"Restored the backup of {manifest.host!r} from {local(manifest.made_ms):%Y-%m-%d %H:%M}.")
    click.echo(f"What it replaced is in {kept}. Now start repcam.")
