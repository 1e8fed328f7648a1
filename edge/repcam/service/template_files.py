"""A zone's kept templates as a file in the state folder. docs/reference/files.md gives the format."""

import hashlib
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from repcam.bundle.clips import MOST_SHOWN
from repcam.config.schema import Config
from repcam.cycles.lattice import CHANNELS, Lattice
from repcam.cycles.memory import MOST_TEMPLATES, Kept, Memory
from repcam.cycles.steps.script import Part, Script
from repcam.cycles.steps.slices import Gauge
from repcam.cycles.template import FEATURES, STATES, Template
from repcam.rect import Rect
from repcam.sources.address import Source

FORMAT = 1
_ARRAYS, _NUMBERS = ("steps", "focus", "seconds"), ("step_s", "frames", "period_s", "likeness")
_MARKS = "name", "is_shown", "cycles", "is_whole", "number"
_Positive = Annotated[float, Meta(gt=0)]
_Cells = Annotated[int, Meta(ge=1, le=255)]


class _Script(Struct):
    effort: _Positive
    least_rate: float
    moved: _Positive
    parts: list[Part]


class _Entry(Struct):
    step_s: _Positive
    frames: _Positive
    period_s: _Positive
    likeness: _Positive
    name: str | None
    is_shown: bool
    cycles: int
    is_whole: bool
    number: int = 0
    script: _Script | None = None


class _Index(Struct):
    format: Annotated[int, Meta(ge=1, le=FORMAT)]
    camera: str
    bundle: str | None
    grid: tuple[_Cells, _Cells]
    watched: Rect
    templates: list[_Entry]


def file_names(config: Config) -> dict[str, str]:
    """For each zone that can have templates. A moved zone gets another file, and a renamed one not."""
    names: dict[str, str] = {}
    for zone in (zone for zone in config.zones if not zone.line):
        ignore = sorted(area.rect for area in config.ignore if area.overlaps(zone))
        numbers = [
            *zone.rect,
            zone.cycle_s or 0,
            config.camera.rotate,
            *(edge for rect in ignore for edge in rect),
        ]
        stem = hashlib.sha256(repr([float(number) for number in numbers]).encode()).hexdigest()[:16]
        names[zone.name] = f"{stem}-{sum(name.startswith(stem) for name in names.values())}.npz"
    return names


def camera_digest(source: Source) -> str:
    """A new login makes no new camera."""
    return hashlib.sha256(re.sub("//.*@", "//", source.address).encode(errors="replace")).hexdigest()[:8]


def packed(memory: Memory, camera: str) -> bytes:
    """Of a memory that is not empty."""
    kept, lattice = memory.kept, memory.kept[0].template.lattice
    entries = [
        {name: float(getattr(one.template, name)) for name in _NUMBERS}
        | {name: getattr(one, name) for name in _MARKS}
        | {"script": (s := one.script) and _Script(*s.gauge[1:], s.moved, list(s.parts))}
        for one in kept
    ]
    index = {
        "format": FORMAT,
        "camera": camera,
        "bundle": memory.bundle,
        "grid": lattice.grid,
        "watched": lattice.watched,
        "templates": entries,
    }
    arrays: dict[str, Any] = {name: [getattr(one.template, name) for one in kept] for name in _ARRAYS}
    for i, one in enumerate(kept):
        if one.script:
            arrays |= {f"script_{i}": one.script.rows, f"script_focus_{i}": one.script.gauge.focus}
        if one.anchor is not None:
            arrays[f"anchor_{i}"] = one.anchor
    np.savez_compressed(
        file := io.BytesIO(), index=np.frombuffer(msgspec.json.encode(index), np.uint8), **arrays
    )
    return file.getvalue()


def read_memory(path: Path, camera: str) -> Memory:
    """Empty if another camera made it. Raises unless it makes sense, since kernels read it unchecked."""
    with np.load(path, allow_pickle=False) as arrays:
        index = msgspec.json.decode(arrays["index"].tobytes(), type=_Index)
        if index.camera != camera:
            return Memory()
        lattice, count = Lattice(index.grid, index.watched), len(index.templates)
        steps = arrays["steps"].astype(np.float32).reshape(count, STATES, CHANNELS, lattice.nodes)
        focus = arrays["focus"].astype(np.float32).reshape(count, lattice.nodes)
        seconds = arrays["seconds"].astype(float).reshape(count, STATES)
        scripts = [
            _script(one.script, arrays, i, lattice) if one.script else None
            for i, one in enumerate(index.templates)
        ]
        anchors = [
            arrays[key].reshape(STATES, FEATURES) if key in arrays else None
            for key in (f"anchor_{i}" for i in range(count))
        ]
    shown = sum(entry.is_shown for entry in index.templates)
    if shown > MOST_SHOWN or count - shown > MOST_TEMPLATES:
        raise ValueError("templates")
    if not all(np.isfinite(array).all() and array.any() for array in (*steps, *focus, *seconds)):
        raise ValueError("arrays")
    kept = []
    for i, entry in enumerate(index.templates):
        numbers, marks = ({name: getattr(entry, name) for name in names} for names in (_NUMBERS, _MARKS))
        template = Template(lattice, steps[i], focus[i], seconds[i], **numbers)
        kept.append(Kept(template, **marks, script=scripts[i], anchor=anchors[i]))
    return Memory(kept, index.bundle)


def _script(entry: _Script, arrays: Mapping[str, np.ndarray], number: int, lattice: Lattice) -> Script:
    rows = arrays[f"script_{number}"].astype(np.float32).reshape(-1, FEATURES)
    focus = arrays[f"script_focus_{number}"].astype(np.float32).reshape(lattice.nodes)
    sizes = [part.states for part in entry.parts] or [len(rows)]
    if not (
        np.isfinite(rows).all() and np.isfinite(focus).all() and min(sizes) > 0 and sum(sizes) == len(rows)
    ):
        raise ValueError("script")
    return Script(Gauge(focus, entry.effort, entry.least_rate), rows, entry.moved, tuple(entry.parts))
