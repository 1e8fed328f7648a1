"""`repcam forget`"""

from pathlib import Path

import click

from repcam.commands import options
from repcam.errors import InputError


@click.command()
@options.installed_config
@click.option("--zone", metavar="NAME", help="[default: every zone]")
def forget(config: Path | None, zone: str | None) -> None:
    """Make a zone forget the cycles that it has learnt by itself.

    It works within a second, or at the next start. The bundle, the totals and the history stay.
    """
    from repcam.config.load import load_config
    from repcam.service import folders
    from repcam.service.template_store import ask_to_forget

    if config is None:
        raise InputError("give --config; a run without one keeps no templates")
    settings = load_config(config)
    if not (state := folders.own_state_folder(config)).is_dir():
        raise InputError(f"{config}: has not run with a camera yet, so there is nothing to forget")
    for name in ask_to_forget(state, settings, zone):
        click.echo(f"{name}: forgets its templates")
