"""The verdict as one HTML page."""

from pathlib import Path

from repcam.training.verdict.findings import Findings
from repcam.training.verdict.trial import Trial
from repcam_tools.pages import write_page
from repcam_tools.verdict.clip_map import FARTHEST, lay_out
from repcam_tools.verdict.plots import plot_class


def write_report(path: Path, title: str, findings: Findings, trial: Trial) -> None:
    examples, recipe, model, outcomes = trial.examples, trial.recipe, trial.model, trial.outcomes
    plots = {
        name: plot_class(
            [example for example in examples if example.clip.activity == name], recipe, model.recipe
        )
        for name in model.classes
    }
    clip_map = lay_out(model, outcomes)
    write_page(
        path,
        "verdict.html",
        title=title,
        findings=findings,
        recipe=recipe,
        plots=plots,
        map=clip_map,
        farthest=FARTHEST,
    )
