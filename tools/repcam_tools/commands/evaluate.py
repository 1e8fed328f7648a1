"""`repcam evaluate`"""

from pathlib import Path

import click

from repcam_tools.commands import options


@click.command()
@options.clips
@options.recipe
@options.groups
@options.report
@click.option("--json", "as_json", is_flag=True, help="Print the verdict as one JSON object.")
def evaluate(clips: Path, recipe: str | None, groups: str | None, report: Path | None, as_json: bool) -> None:
    """Measure accuracy by cross-validation, and say what to film next."""
    import msgspec

    from repcam.recognition.recipe import load_recipe
    from repcam.training.validate import EVALUATE_FOLDS
    from repcam.training.verdict.findings import find
    from repcam.training.verdict.trial import run_trial
    from repcam_tools.training.reading import read_folder
    from repcam_tools.verdict.terminal import in_text

    settings = load_recipe(recipe or "default")
    options.check_report(report)
    trial = run_trial(read_folder(clips, settings, groups), settings, EVALUATE_FOLDS)
    findings = find(trial)
    click.echo(msgspec.json.encode(findings) if as_json else in_text(findings))
    if report:
        from repcam_tools.verdict.page import write_report

        write_report(report, clips.resolve().name, findings, trial)
        click.echo(f"Wrote {report}", err=as_json)
