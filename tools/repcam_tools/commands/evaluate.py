"""`repcam evaluate`"""

from pathlib import Path

import click

from repcam_tools.commands import options


@click.command()
@options.clips
@options.recipe
@options.groups
def evaluate(clips: Path, recipe: str | None, groups: str | None) -> None:
    """Measure accuracy by cross-validation."""
    from repcam.recipe import load_recipe
    from repcam_tools.training.reading import read_folder
    from repcam_tools.training.train import check_trainable
    from repcam_tools.training.validate import accuracy, cross_validate

    settings = load_recipe(recipe or "default")
    examples = read_folder(clips, settings, groups)
    check_trainable(examples)
    click.echo(accuracy(cross_validate(examples, settings)))
