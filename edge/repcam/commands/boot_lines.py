"""`repcam boot-lines`"""

from pathlib import Path

import click

from repcam.commands import options


@click.command("boot-lines")
@options.installed_config
def boot_lines(config: Path | None) -> None:
    """Print the config.txt lines that keep the pins off while a Pi boots."""
    from repcam.config.load import load_config
    from repcam.sinks.gpio import boot_levels

    for line in boot_levels.boot_lines(load_config(config).gpio):
        click.echo(line)
