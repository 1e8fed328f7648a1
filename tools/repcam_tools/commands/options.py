"""The arguments that the workstation's commands share."""

from pathlib import Path

import click

from repcam.system.files import check_destination

clips = click.argument("clips", type=click.Path(path_type=Path))
groups = click.option(
    "--groups",
    metavar="REGEX",
    help="Clips whose names share the match, such as a person's, stay in one fold.",
)
recipe = click.option(
    "--recipe", metavar="NAME|FILE", help="default, paper or a YAML file.  [default: default]"
)
report = click.option(
    "--report",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write the verdict as an HTML page.",
)


def check_report(path: Path | None) -> None:
    """No clip can have this ending, so none can be replaced."""
    if path:
        check_destination(path, ".html")
