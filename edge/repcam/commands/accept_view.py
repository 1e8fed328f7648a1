"""`repcam accept-view`"""

from pathlib import Path

import click

from repcam.commands import options
from repcam.errors import InputError


@click.command("accept-view")
@options.installed_config
def accept_view(config: Path | None) -> None:
    """Take what the camera shows now for the right view.

    A moved camera then counts again, and its zones learn their work afresh, so first check with `snapshot` or
    on the page that each lies on its machine. A hidden zone is taken to be in plain sight. It works within a
    second, or at the next start.
    """
    from repcam.config.load import load_config
    from repcam.service import folders
    from repcam.service.view_store import ask_to_accept

    if config is None:
        raise InputError("give --config; a run without one keeps no view")
    load_config(config)
    if not (state := folders.own_state_folder(config)).is_dir():
        raise InputError(f"{config}: has not run with a camera yet, so there is no view to accept")
    ask_to_accept(state)
    click.echo("the present view is accepted")
