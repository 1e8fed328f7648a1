"""Self-contained HTML pages with plots in them. Only this package loads matplotlib."""

import base64
import io
from pathlib import Path

import jinja2
import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from repcam.system.files import replacing

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#000000")
"""After Okabe and Ito, whose colours the colour-blind can tell apart."""


def new_plot(width_in: float, height_in: float) -> Axes:
    axes = Figure((width_in, height_in), layout="constrained").add_subplot()
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_prop_cycle(color=COLOURS)
    return axes


def embedded(axes: Axes) -> str:
    """The plot as the `src` of an image, the same each time."""
    svg, figure = io.BytesIO(), axes.figure
    assert isinstance(figure, Figure)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "repcam"}):
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def write_page(path: Path, template: str, **values: object) -> None:
    """Every value is escaped, so users' names stay text."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    with replacing(path) as draft:
        draft.write_text(templates.get_template(template).render(values), "utf-8", "replace")
