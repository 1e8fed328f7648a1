"""`repcam password`"""

from pathlib import Path

import click

from repcam.commands import options
from repcam.errors import InputError


@click.command()
@options.installed_config
@click.option(
    "--if-none", is_flag=True, help="Keep the password if there is one, and only print the address."
)
def password(config: Path | None, if_none: bool) -> None:
    """Make a new password for the page, and print it with the address.

    It works at once, and logs out every browser. Only its hash is kept, so it cannot be shown again.
    """
    from repcam.config.load import load_config
    from repcam.service import folders
    from repcam.web.access.listener import addresses
    from repcam.web.access.password import Password
    from repcam.web.access.tls import fingerprint, own_certificate

    if not (web := load_config(config).web):
        raise InputError(f"{config or 'the config'}: has no `web:`, so there is no page; add that line")
    folder = folders.own_state_folder(config) / folders.PAGE
    click.echo(f"Address:     {'  or  '.join(addresses(web))}")
    if if_none and Password(folder).hash:
        click.echo("Password:    as before; `sudo repcam password` makes a new one")
    else:
        click.echo(f"Password:    {Password(folder).renew()}")
    if web.has_tls and not web.certificate_file:
        click.echo(f"Certificate: SHA-256 {fingerprint(own_certificate(folder))}")
