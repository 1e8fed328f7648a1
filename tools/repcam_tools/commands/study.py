"""`repcam study`"""

from pathlib import Path

import click

from repcam_tools.commands import options

NAMES = ("filters", "zoom", "drift", "time-shift", "reflection", "classifiers", "angles")


@click.command()
@options.clips
@options.groups
@click.option("--only", multiple=True, type=click.Choice(NAMES), help="Run this experiment; may be repeated.")
@click.option("--skip", multiple=True, type=click.Choice(NAMES), help="Leave this one out; may be repeated.")
@click.option(
    "--sample",
    default=10,
    show_default=True,
    type=click.IntRange(1, 5000),
    metavar="N",
    help="Clips of each activity whose pictures are zoomed, moved and mirrored.",
)
@click.option(
    "--report",
    default="study.html",
    show_default=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The page of tables and plots.",
)
def study(
    clips: Path, groups: str | None, only: tuple[str, ...], skip: tuple[str, ...], sample: int, report: Path
) -> None:
    """Run the papers' experiments on a folder of clips.

    It sets the paper and default recipes side by side, and takes minutes.
    """
    from repcam_tools.study.page import write_study
    from repcam_tools.study.running import run_study
    from repcam_tools.study.scoring import FOLDS
    from repcam_tools.study.tables import in_text
    from repcam_tools.study.takes import LONGEST_S, Workshop

    options.check_report(report)
    if not (names := set(only or NAMES) - set(skip)):
        raise click.UsageError("--skip leaves no experiment to run")
    tables = []
    for table in run_study(clips, groups, names, sample, Workshop()):
        tables.append(table)
        click.echo(f"{in_text(table)}\n")
    method = (
        f"Accuracies are closed-set, over up to {FOLDS} folds and the first {LONGEST_S:g} s of each clip.\n"
        "Models are trained on plain clips and tested on changed ones.\n"
        f"The sample is up to {sample} clips of each activity."
    )
    write_study(report, clips.resolve().name, method, tables)
    click.echo(f"{method}\nWrote {report}")
