"""`repcam build`"""

from pathlib import Path

import click

from repcam_tools.commands import options


@click.command()
@options.clips
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="BUNDLE",
    help="The file to write.",
)
@options.recipe
@options.groups
def build(clips: Path, output: Path, recipe: str | None, groups: str | None) -> None:
    """Make a bundle from a folder of clips.

    CLIPS has one folder for each activity, and may have a folder _ignore of motion to turn away.
    """
    from repcam.recipe import load_recipe
    from repcam_tools.training.reading import read_folder
    from repcam_tools.training.store import check_writable, write_bundle
    from repcam_tools.training.train import check_trainable, train
    from repcam_tools.training.validate import BUILD_FOLDS, accuracy, cross_validate

    settings = load_recipe(recipe or "default")
    check_writable(output)
    examples = read_folder(clips, settings, groups)
    check_trainable(examples)
    model = train(examples, settings).model
    score = accuracy(cross_validate(examples, settings, BUILD_FOLDS))
    write_bundle(output, model, score, settings, [example.clip for example in examples])
    click.echo(f"Wrote {output}: {score}")
