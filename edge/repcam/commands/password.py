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
@click.option("--wall", is_flag=True, help="For a screen on the wall: one that can only read the figures.")
@click.option("--operator", is_flag=True, help="For the operators: one that can only make entries.")
def password(config: Path | None, if_none: bool, wall: bool, operator: bool) -> None:
    """Make a new password for the page, and print it with the address.

    It works at once, logs out every browser, and ends the other passwords and the MES's token. With --wall
    or --operator it logs out only those screens. Only its hash is kept, so it cannot be shown again.
    """
    from repcam.config.load import load_config
    from repcam.service import folders
    from repcam.web.access.listener import addresses
    from repcam.web.access.password import Password, Role
    from repcam.web.access.tls import fingerprint, own_certificate
    from repcam.web.access.token import Token

    if wall and operator:
        raise InputError("give one of --wall and --operator")
    if not (web := load_config(config).web):
        raise InputError(f"{config or 'the config'}: has no `web:`, so there is no page; add that line")
    folder = folders.own_state_folder(config) / folders.PAGE
    click.echo(f"Address:     {'  or  '.join(addresses(web))}")
    role: Role = "wall" if wall else "operator" if operator else "owner"
    option = "" if role == "owner" else f" --{role}"
    if if_none and Password(folder).hash(role):
        click.echo(f"Password:    as before; `sudo repcam password{option}` makes a new one")
    else:
        others: tuple[Role, ...] = ("wall", "operator") if role == "owner" else ()
        for other in filter(Password(folder).hash, others):
            click.echo(f"{other.title() + ':':13}its password ends; renew it with `--{other}`")
        if role == "owner" and Token(folder).exists:
            click.echo("MES:         its token ends; `sudo repcam token` makes a new one")
        click.echo(f"Password:    {Password(folder).renew(role)}")
    if web.has_tls and not web.certificate_file:
        click.echo(f"Certificate: SHA-256 {fingerprint(own_certificate(folder))}")
