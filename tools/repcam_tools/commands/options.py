"""The arguments that the workstation's commands share."""

from pathlib import Path

import click

clips = click.argument("clips", type=click.Path(path_type=Path))
groups = click.option(
    "--groups",
    metavar="REGEX",
    help="Clips whose names share the match, such as a person's, stay in one fold.",
)
recipe = click.option(
    "--recipe", metavar="NAME|FILE", help="default, paper or a YAML file.  [default: default]"
)
