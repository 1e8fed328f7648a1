"""A recipe is the settings of the one pipeline: `paper` is the published method, `default` is our best."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, defstruct, structs

from repcam.config.yaml_file import load_yaml
from repcam.errors import InputError

Signal = Literal["centroid", "variance", "shape", "flow", "regional_flow", "regional_area"]
Function = Literal["location", "direction", "speed"]
FilterName = Literal["none", "maximum", "median", "average", "lee", "laplace", "prewitt", "harmonic"]
Normalisation = Literal["none", "maximum", "average", "log"]
MOMENT_SIGNALS = ("centroid", "variance")
_MAX_BYTES = 1 << 16


class Recipe(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """docs/reference/recipes.md explains each key. `build` chooses what is left as None."""

    base: Literal["default", "paper"] = "default"

    colour: bool = False
    threshold: Annotated[int, Meta(ge=0, le=254)] | None = None
    neighbours: Annotated[int, Meta(ge=0, le=8)] | None = None
    window_frames: Annotated[int, Meta(ge=32, le=1024)] = 512
    interval: Annotated[int, Meta(ge=1, le=512)] = 8

    signals: Annotated[tuple[Signal, ...], Meta(min_length=1)] = (
        "shape",
        "flow",
        "regional_flow",
        "regional_area",
    )
    function: Function = "location"
    filter: FilterName = "none"
    filter_radius: Annotated[int, Meta(ge=1, le=64)] = 2
    laplace_power: Annotated[int, Meta(ge=1, le=4)] = 1
    lee_noise: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    bands: Annotated[int, Meta(ge=2, le=32)] = 6
    normalisation: Normalisation = "log"

    layout: bool = True
    phases: Annotated[int, Meta(ge=0, le=16)] = 6
    correlations: tuple[Signal, ...] = ("regional_flow",)
    leads: tuple[Signal, ...] = ("shape", "flow")
    mirror: bool = True

    metric: Literal["euclidean", "learned"] = "learned"
    variations: Annotated[int, Meta(ge=0, le=64)] = 8
    radius: Annotated[float, Meta(gt=0, le=1e9)] | None = None

    def __post_init__(self) -> None:
        for key in ("window_frames", "interval"):
            if (value := getattr(self, key)) & (value - 1):
                raise ValueError(f"{key} is {value}; allowed: a power of two")
        if self.interval > self.window_frames // 2:
            raise ValueError(f"interval is {self.interval}; allowed: at most half of window_frames")
        if len({name in MOMENT_SIGNALS for name in self.signals}) > 1:
            raise ValueError("signals mixes centroid or variance, which count in frames, with the others")
        if len(set(self.signals)) < len(self.signals):
            raise ValueError("signals names one twice")
        for key in ("correlations", "leads"):
            if missing := set(getattr(self, key)) - set(self.signals):
                raise ValueError(f"{key} names {min(missing)}; allowed: names that are in signals, or []")
        if self.reads_moments and self.layout:
            raise ValueError("layout needs signals other than centroid and variance; set it to false")
        if not self.reads_moments and (
            self.colour or self.threshold is not None or self.neighbours is not None
        ):
            raise ValueError(
                "colour, threshold and neighbours apply to the centroid and variance signals only"
            )

    @property
    def reads_moments(self) -> bool:
        """Whether it reads the trace's `moments` channel, by the frame, or `cells`, by the second."""
        return self.signals[0] in MOMENT_SIGNALS


DEFAULT = Recipe()
PAPER = Recipe(
    base="paper",
    colour=True,
    signals=("centroid",),
    function="direction",
    normalisation="none",
    layout=False,
    phases=0,
    correlations=(),
    leads=(),
    mirror=False,
    metric="euclidean",
    variations=0,
)
_NAMED = {"default": DEFAULT, "paper": PAPER}


class _Base(Struct):
    base: Literal["default", "paper"] = "default"
    signals: tuple[Signal, ...] = ()


def load_recipe(name: str) -> Recipe:
    """`default`, `paper`, or a YAML file of the keys in which it differs from its `base`."""
    if name in _NAMED:
        return _NAMED[name]
    path = Path(name)
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{name}: no such recipe; give default, paper or a YAML file of at most 64 kB")
    data = path.read_bytes()
    inherited = _inherited(load_yaml(data, _Base, name))
    fields = [(field.name, field.type, inherited[field.name]) for field in structs.fields(Recipe)]
    with_defaults = defstruct("Recipe", fields, bases=(Recipe,), kw_only=True)
    return Recipe(**structs.asdict(load_yaml(data, with_defaults, name)))


def _inherited(given: _Base) -> dict[str, Any]:
    """The base's settings, less those that do not go with the given signals."""
    settings = structs.asdict(_NAMED[given.base])
    signals = given.signals or settings["signals"]
    for key in ("correlations", "leads"):
        settings[key] = tuple(name for name in settings[key] if name in signals)
    return settings | {"layout" if signals[0] in MOMENT_SIGNALS else "colour": False}
