"""Prints the accuracy table, a row as each is measured."""

import os
import tempfile
from pathlib import Path

import click

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from benchmarks.accuracy import (
    ablations,
    belts,
    counting,
    cycles,
    false_starts,
    halves,
    kinds,
    memory,
    nuisances,
    recognition,
    steps,
    trust,
    view,
)
from benchmarks.accuracy.lab import Lab
from benchmarks.accuracy.landed import complaint
from repcam.jit.warm_up import compile_kernels
from repcam.recognition.recipe import DEFAULT, load_recipe

_MEASURES = {
    measure.__name__: measure
    for measure in (
        trust.new_people,
        trust.one_activity,
        trust.one_place,
        trust.other_movers,
        trust.beside_a_tree,
        trust.confidence,
        recognition.weizmann,
        recognition.open_set,
        recognition.ucf,
        recognition.ucf_live,
        recognition.invariance,
        recognition.boxers,
        recognition.new_camera,
        recognition.zones,
        ablations.ablations,
        cycles.whole_clips,
        cycles.shown_among_others,
        halves.halves,
        cycles.sets,
        cycles.machines,
        belts.belts,
        belts.rendered_belts,
        cycles.ucf_live_counts,
        cycles.background,
        cycles.hard_cases,
        cycles.factory,
        cycles.first_frames,
        steps.cases_with_steps,
        steps.benches,
        steps.cut_cycles,
        steps.cost_of_steps,
        view.view,
        memory.random_jobs,
        memory.batches,
        memory.spliced_hours,
        memory.background_with_templates,
        kinds.every_kind,
        kinds.wind,
        counting.ucf_counts,
        counting.bouts,
        counting.press,
        false_starts.real_non_work,
        false_starts.rendered_non_work,
        nuisances.over_stillness,
        nuisances.over_work,
    )
}


@click.command()
@click.argument("clips", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("measures", nargs=-1, type=click.Choice(list(_MEASURES)))
@click.option("--recipe", default="default", help="For ablations.")
@click.option("--seed", default=3, show_default=True, help="Of scenes and draws. Tuning used 0 to 2.")
@click.option("--hours", default=8.0, show_default=True, help="Of rendered non-work.")
@click.option("--cache", type=click.Path(path_type=Path), help="A folder in which traces outlast the run.")
@click.option("--misses", is_flag=True, help="List the cases that went wrong.")
@click.option(
    "--against", type=click.Path(exists=True, path_type=Path), help="Fail if worse than this page says."
)
def main(
    clips: Path,
    measures: tuple[str, ...],
    recipe: str,
    seed: int,
    hours: float,
    cache: Path | None,
    misses: bool,
    against: Path | None,
) -> None:
    """CLIPS holds the footage that docs/measurements.md lists."""
    compile_kernels(DEFAULT)
    complaints = []
    with tempfile.TemporaryDirectory() as scratch:
        lab = Lab(clips, load_recipe(recipe), seed, hours, cache or Path(scratch))
        click.echo("| Measure | Target | Measured |\n|---|---|---|")
        for name in measures or _MEASURES:
            for figure in _MEASURES[name](lab):
                click.echo(f"| {figure.measure} | {figure.target} | {figure.value} |")
                for miss in figure.misses if misses else ():
                    click.echo(f"    {miss}")
                complaints.append(complaint(figure, against) if against else None)
    if any(complaints):
        raise click.ClickException("\n".join(filter(None, complaints)))


if __name__ == "__main__":
    main()
