"""`repcam token`"""

from pathlib import Path

import click

from repcam.commands import options
from repcam.errors import InputError


@click.command()
@options.installed_config
@click.option("--revoke", is_flag=True, help="End the token, and make no new one.")
def token(config: Path | None, revoke: bool) -> None:
    """Make a new token for an MES, and print it.

    It works at once, and ends the one before. Only its hash is kept, so it cannot be shown again.
    """
    from repcam.config.load import load_config
    from repcam.service import folders
    from repcam.web.access.token import Token

    if not load_config(config).web:
        raise InputError(f"{config or 'the config'}: has no `web:`, which serves an MES too; add that line")
    own = Token(folders.own_state_folder(config) / folders.PAGE)
    if revoke:
        own.revoke()
    click.echo("No token is valid now." if revoke else own.renew())
