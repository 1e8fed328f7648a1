"""`repcam build`"""

from pathlib import Path

import click

from repcam.errors import InputError
from repcam_tools.commands import options


@click.command()
@options.clips
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="BUNDLE",
    help="The file to write. One that holds other clips is kept as NAME.old-1.bundle.",
)
@click.option("--add", is_flag=True, help="Add CLIPS to those that BUNDLE was built from.")
@click.option(
    "--name",
    "names",
    multiple=True,
    metavar="N=NAME",
    help="For one long recording: the name of group N, or of some of its bouts, as in 1.3-5,8=sanding. "
    "The name - leaves them out.",
)
@options.recipe
@options.groups
@options.report
def build(
    clips: Path,
    output: Path,
    add: bool,
    names: tuple[str, ...],
    recipe: str | None,
    groups: str | None,
    report: Path | None,
) -> None:
    """Make a bundle from a folder of clips, and say whether to trust it.

    CLIPS has one folder for each activity, and may have a folder _ignore of motion to turn away.
    Or it is one long recording, whose bouts are sorted into groups for you to name.
    """
    from repcam.bundle.keeping import keep_old_bundle
    from repcam.bundle.write import check_writable, write_bundle
    from repcam.recognition.recipe import load_recipe
    from repcam.training.validate import BUILD_FOLDS
    from repcam.training.verdict.findings import find
    from repcam.training.verdict.trial import run_trial
    from repcam_tools.training.adding import add_folder
    from repcam_tools.training.reading import read_folder
    from repcam_tools.training.recording import read_recording
    from repcam_tools.verdict.terminal import in_text

    settings = load_recipe(recipe or "default")
    check_writable(output)
    options.check_report(report)
    if report and report.resolve() == output.resolve():
        raise InputError(f"{report}: is the bundle's name too; give the report another")
    if clips.is_file() and not (add or groups):
        examples = read_recording(clips, settings, names)
    elif names:
        raise InputError(
            "--name is for one long recording, and goes with neither a folder, --add nor --groups"
        )
    elif add:
        settings, examples = add_folder(output, clips, settings if recipe else None, groups)
    else:
        examples = read_folder(clips, settings, groups)
    trial = run_trial(examples, settings, BUILD_FOLDS)
    findings = find(trial)
    trained_on = [example.clip for example in examples]
    kept = None if add else keep_old_bundle(output, trained_on)
    write_bundle(output, trial.model, findings.accuracy, settings, trained_on)
    click.echo(f"{in_text(findings)}\n\nWrote {output}")
    if kept:
        click.echo(kept, err=True)
    if report:
        from repcam_tools.verdict.page import write_report

        write_report(report, output.name, findings, trial)
        click.echo(f"Wrote {report}")
