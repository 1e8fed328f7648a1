"""Runs experiments: gathers their questions, gets the footage that those need, and fills in the tables."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from repcam.errors import InputError
from repcam.jit.warm_up import compile_kernels
from repcam.recognition.model import IGNORE
from repcam.recognition.recipe import DEFAULT, PAPER
from repcam_tools.study.changes import Change
from repcam_tools.study.experiments import EXPERIMENTS
from repcam_tools.study.filter_times import time_filters
from repcam_tools.study.scoring import answer
from repcam_tools.study.tables import Table
from repcam_tools.study.takes import Takes, Workshop, film, render
from repcam_tools.training.reading import find_clips, group_names


def run_study(
    root: Path, groups: str | None, names: Collection[str], sample: int, workshop: Workshop
) -> Iterator[Table[float]]:
    """Clips in `_ignore` take no part, since a closed set turns nothing away."""
    files = [file for file in find_clips(root, groups) if file.activity != IGNORE]
    if len({file.activity for file in files}) < 2:
        raise InputError(
            f"{root}: has fewer than two activities, so every answer would be right; add another"
        )
    for recipe in (DEFAULT, PAPER):
        compile_kernels(recipe)
    if filmed := [name for name in EXPERIMENTS if name in names and name != "angles"]:
        yield from _run(filmed, partial(film, files, group_names(files, groups), sample=sample))
    if "filters" in names:
        yield time_filters(files[0].path)
    if "angles" in names:
        yield from _run(["angles"], partial(render, workshop))


def _run(names: Sequence[str], footage: Callable[[set[Change]], Takes]) -> Iterator[Table[float]]:
    tables: list[Table[Any]] = [table for name in names for table in EXPERIMENTS[name]()]
    questions = dict.fromkeys(question for table in tables for row in table.rows.values() for question in row)
    answers = answer(questions, footage({question.change.footage for question in questions}))
    for table in tables:
        yield replace(table, rows={label: [answers[q] for q in row] for label, row in table.rows.items()})
