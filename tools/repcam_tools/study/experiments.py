"""Each experiment as tables of questions. Rows are named by recipe, then by what differs from it."""

from collections.abc import Callable, Iterator, Mapping
from typing import get_args

from msgspec.structs import replace

from repcam.recognition.recipe import DEFAULT, PAPER, FilterName, Function, Recipe
from repcam_tools.scenes import CAMERA_ANGLES
from repcam_tools.study.changes import BAR, PLAIN, SAMPLE, Change
from repcam_tools.study.rivals import RIVALS
from repcam_tools.study.scoring import Question
from repcam_tools.study.tables import Table

_Tables = Iterator[Table[Question]]

_LOCATION, _VARIANCE = replace(PAPER, function="location"), replace(PAPER, signals=("variance",))
_NORMALISED = ("maximum", "average")
_BOTH = {"paper direction": PAPER, "paper location": _LOCATION, "default": DEFAULT}
_WAYS = {"horizontal": (1, 0), "vertical": (0, 1), "diagonal": (1, 1)}
_PAN_PX_PER_S = 4
_SAMPLED = "On the sample of the clips."


def _rows(
    recipes: Mapping[str, Recipe], changes: Mapping[str, Change]
) -> tuple[list[str], dict[str, list[Question]]]:
    return list(changes), {
        label: [Question(recipe, change) for change in changes.values()] for label, recipe in recipes.items()
    }


def _filters() -> _Tables:
    names = get_args(FilterName)
    for title, note, change in (
        ("1D function by filter", f"Filters of radius {PAPER.filter_radius}.", PLAIN),
        ("1D function by filter, behind a bar", "The bar hides the middle fifth of the motion.", BAR),
    ):
        rows = {
            f"{base.base} {function}": [
                Question(replace(base, function=function, filter=name), change) for name in names
            ]
            for base in (PAPER, DEFAULT)
            for function in get_args(Function)
        }
        yield Table(title, note, "filter", list(names), rows)


def _zoom() -> _Tables:
    paper = {"paper direction": PAPER, "paper location": _LOCATION} | {
        f"paper location / {how}": replace(_LOCATION, normalisation=how) for how in _NORMALISED
    }
    default = {
        "default (log)": DEFAULT,
        "default, not normalised": replace(DEFAULT, normalisation="none"),
    } | {f"default / {how}": replace(DEFAULT, normalisation=how) for how in _NORMALISED}
    scales = {f"{x:g}": Change("scale", x) for x in (0.25, 0.33, 0.4, 0.5, 0.67, 1, 1.5, 2, 2.5, 3, 4)}
    note = "Only the measured moments are scaled. Only paper reads them."
    yield Table("Zoom of the trajectory", note, "factor", *_rows(paper, scales), is_series=True)
    zooms = {f"{x:g}": SAMPLE if x == 1 else Change("zoom", x) for x in (0.25, 0.5, 1, 2, 4)}
    note = f"About the middle of the motion, which may then leave the picture. {_SAMPLED}"
    yield Table("Zoom of the picture", note, "factor", *_rows(paper | default, zooms), is_series=True)


def _drift() -> _Tables:
    speeds = (0, 1, 2, 5, 10, 20)
    rows = {
        f"paper {moments}, {way}": [
            Question(recipe, Change("slide", x * speed, y * speed)) for speed in speeds
        ]
        for moments, recipe in (("raw", PAPER), ("central", _VARIANCE))
        for way, (x, y) in _WAYS.items()
    }
    note = "Only the measured moments drift, in pixels of a 320x240 picture. Only paper reads them."
    yield Table(
        "Drift of the trajectory", note, "pixels a frame", list(map(str, speeds)), rows, is_series=True
    )
    pans = {"none": SAMPLE} | {
        way: Change("pan", x * _PAN_PX_PER_S, y * _PAN_PX_PER_S) for way, (x, y) in _WAYS.items()
    }
    recipes = {"paper raw": PAPER, "paper central": _VARIANCE, "default": DEFAULT}
    note = f"Background and all, by {_PAN_PX_PER_S} pixels a second of a 320x240 picture. {_SAMPLED}"
    yield Table("Drift of the picture", note, "way", *_rows(recipes, pans))


def _time_shift() -> _Tables:
    halves = {f"{tenths / 10:.0%}": Change("half", tenths / 10) for tenths in range(6)}
    note = "Half of each clip is tested, beginning this far into it."
    yield Table("Time shift", note, "start", *_rows(_BOTH, halves), is_series=True)


def _reflection() -> _Tables:
    mirrors = {
        "none": SAMPLE,
        "left to right": Change("mirror", 1, 0),
        "upside down": Change("mirror", 0, 1),
        "both": Change("mirror", 1, 1),
    }
    yield Table("Reflection of the picture", _SAMPLED, "mirror", *_rows(_BOTH, mirrors))


def _classifiers() -> _Tables:
    rows = {
        label: [Question(recipe, PLAIN, rival) for rival in ("", *RIVALS)] for label, recipe in _BOTH.items()
    }
    note = "Each chooses its own mask and radius or k. For the default recipe, all use its learned space."
    yield Table("Classifiers", note, "classifier", ["radius based", *RIVALS], rows)


def _angles() -> _Tables:
    location = replace(_LOCATION, interval=4)  # as in the paper
    recipes = {
        "paper direction": PAPER,
        "paper location": location,
        "paper location / maximum": replace(location, normalisation="maximum"),
        "default": DEFAULT,
    }
    views = {f"{up}/{side}": Change("angle", side, up) if up or side else PLAIN for up, side in CAMERA_ANGLES}
    note = "Always on a rendered workshop, whatever the clips; trained from the front."
    yield Table("Camera angles", note, "degrees above/aside", *_rows(recipes, views))


EXPERIMENTS: dict[str, Callable[[], _Tables]] = {
    "filters": _filters,
    "zoom": _zoom,
    "drift": _drift,
    "time-shift": _time_shift,
    "reflection": _reflection,
    "classifiers": _classifiers,
    "angles": _angles,
}
