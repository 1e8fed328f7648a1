"""Each class's trajectory, spectrum and AAFIs. No name goes into a picture: the page sets them as text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from repcam.motion.moments import MaskSetting
from repcam.recognition.features.aafi import HIGHEST_BAND_HZ, LOWEST_BAND_HZ
from repcam.recognition.features.describe import Describer
from repcam.recognition.features.regions import RATE_HZ
from repcam.recognition.recipe import Recipe
from repcam.training.examples import Example, mask_settings
from repcam_tools.pages import COLOURS, embedded, new_plot

_MOST_CLIPS, _SHOWN_S, _HIGHEST_HZ = 12, 6.0, 7.5
_AXES = ("across", "down")


class Plots(NamedTuple):
    clip: str
    """The one that is drawn in bold."""
    trajectory: str
    spectrum: str
    aafis: str


class _Curves(NamedTuple):
    """Each is the values along the plot, then a row for each axis of the picture."""

    trajectory: tuple[np.ndarray, np.ndarray]
    spectrum: tuple[np.ndarray, np.ndarray]
    aafis: tuple[np.ndarray, np.ndarray]


def plot_class(examples: Sequence[Example], given: Recipe, chosen: Recipe) -> Plots:
    """`chosen` is the `given` recipe with its open settings filled in."""
    examples = [example for example in examples if example.work.wholes]
    examples = examples[:: -(-len(examples) // _MOST_CLIPS)]
    curves = [_curves(example, given, chosen) for example in examples]
    aafis = np.array([curve.aafis[1] for curve in curves])
    usual = int(np.abs(aafis - np.median(aafis, axis=0)).sum(axis=(1, 2)).argmin())
    return Plots(
        examples[usual].clip.name,
        _plot([curves[usual].trajectory], 0, "seconds", "centroid"),
        _plot([curve.spectrum for curve in curves], usual, "Hz", "amplitude"),
        _plot([curve.aafis for curve in curves], usual, "Hz", "AAFI", steps=True),
    )


def _curves(example: Example, given: Recipe, chosen: Recipe) -> _Curves:
    window = max(example.work.wholes, key=lambda window: window.end_s - window.start_s)
    part = example.clip.trace.between(window.start_s, window.end_s)
    recipe = replace(chosen, correlations=(), leads=(), layout=False, normalisation="none")
    if recipe.reads_moments:
        recipe, rows = replace(recipe, signals=("centroid",)), [0, 1]
        setting = mask_settings(given).index(MaskSetting(recipe.threshold or 0, recipe.neighbours or 0))
        rate_hz = len(part.moments) / part.duration_s
        edges = np.linspace(0, rate_hz / 2, recipe.window_frames // 2 // recipe.interval + 1)
    else:
        recipe, rows, setting, rate_hz = replace(recipe, signals=("shape",)), [1, 2], 0, RATE_HZ
        centres = np.geomspace(LOWEST_BAND_HZ, HIGHEST_BAND_HZ, recipe.bands)
        edges = np.array([0, *(centres[1:] + centres[:-1]) / 2, rate_hz / 2])
    describe = Describer(recipe, setting)
    spectrum, aafis = describe.aafis(describe.signals(part, window.box))
    unchanged = Describer(replace(recipe, function="location", filter="none"), setting)
    path = unchanged.signals(part, window.box)[rows, : round(_SHOWN_S * rate_hz)]
    return _Curves(
        (np.arange(path.shape[1]) / rate_hz, path - path.mean(axis=1, keepdims=True)),
        (np.linspace(0, rate_hz / 2, spectrum.shape[1]), np.abs(spectrum[rows])),
        (edges, aafis[rows]),
    )


def _plot(
    curves: Sequence[tuple[np.ndarray, np.ndarray]], bold: int, across: str, up: str, steps: bool = False
) -> str:
    axes = new_plot(3.4, 2.1)
    for i, (along, rows) in enumerate(curves):
        for row, colour, label in zip(rows, COLOURS, _AXES, strict=False):
            (line,) = (
                axes.step(along, np.append(row, row[-1]), where="post") if steps else axes.plot(along, row)
            )
            line.set(color=colour, linewidth=0.6, alpha=0.3)
            if i == bold:
                line.set(linewidth=1.6, alpha=1, label=label, zorder=3)
    axes.set(xlabel=across, ylabel=up)
    if across == "Hz":
        axes.set(xlim=(0, _HIGHEST_HZ), ylim=(0, None))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.96), ncols=2, frameon=False)
    return embedded(axes)
