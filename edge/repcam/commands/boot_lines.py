"""`repcam boot-lines`"""

from pathlib import Path

import click

from repcam.commands import options


@click.command("boot-lines")
@options.installed_config
@click.option("--write", is_flag=True, help="Put them at the end of /boot/firmware/config.txt.")
def boot_lines(config: Path | None, write: bool) -> None:
    """Print the config.txt lines that keep the pins off while a Pi boots."""
    from repcam.admin import boot_lines as boot_file
    from repcam.config.load import load_config
    from repcam.errors import InputError
    from repcam.sinks.gpio import boot_levels

    pins = load_config(config).gpio
    if write and not config:
        raise InputError("there is no config to take the pins from; run this with sudo, or give --config")
    if write and not boot_file.BOOT_CONFIG.exists():
        click.echo(f"Nothing is written, as this machine has no {boot_file.BOOT_CONFIG}.", err=True)
    elif write:
        boot_file.write_lines(boot_levels.off_levels(pins))
    for line in boot_levels.boot_lines(pins):
        click.echo(line)
