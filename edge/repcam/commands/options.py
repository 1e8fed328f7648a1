"""The options that the commands for the mounted camera share."""

from pathlib import Path

import click

_FILE = click.Path(path_type=Path, readable=False)  # the loaders word their own errors


def _installed_config() -> Path | None:
    from repcam.config.load import INSTALLED

    return INSTALLED if INSTALLED.parent.is_dir() else None


config = click.option("--config", type=_FILE, metavar="FILE", help="The config file.")
installed_config = click.option(
    "--config",
    type=_FILE,
    metavar="FILE",
    default=_installed_config,
    help="The config file.  [default: the service's, if it is installed]",
)
bundle = click.option("--bundle", type=_FILE, metavar="BUNDLE", help="Use this bundle, not the config's.")
source = click.option(
    "--source",
    metavar="SOURCE",
    help="picamera, /dev/videoN, a camera's URL or a file; overrides the config.",
)
