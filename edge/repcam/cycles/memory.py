"""The templates that a zone keeps, through rests, jobs and restarts."""

import zlib
from dataclasses import dataclass, field

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.steps.script import Script
from repcam.cycles.template import Template

MOST_TEMPLATES = 12
"""That the search has found. Those that the user has shown are kept besides."""


@dataclass(eq=False)
class Kept:
    template: Template
    name: str | None = None
    """What the bundle calls it."""
    is_shown: bool = False
    cycles: int = 0
    """That it has counted."""
    is_whole: bool = False
    """It has repeated too often in a row to be a step of a longer cycle."""
    is_doubted: bool = False
    """It was shown, and the work that it is now following has another name. So it must not learn."""
    number: int = 0
    """It tells this one from the zone's others, however its template is refined."""
    script: Script | None = None
    anchor: np.ndarray | None = None
    """The states of the cycle that was shown, which keep the template's beginning where it was put."""

    @property
    def is_machine(self) -> bool:
        return self.cycles >= tuned.MACHINE_CYCLES and self.template.likeness >= tuned.MACHINE

    def __post_init__(self) -> None:
        self.number = self.number or zlib.crc32(self.template.steps.tobytes())


@dataclass
class Memory:
    kept: list[Kept] = field(default_factory=list)
    """The one that was used longest ago comes first."""
    bundle: str | None = None
    """The digest of the bundle that gave the names."""

    def adopt(self, bundle: str | None) -> None:
        """What another bundle has named or shown holds no longer."""
        if bundle != self.bundle:
            self.bundle, self.kept = bundle, [one for one in self.kept if not one.is_shown]
            for one in self.kept:
                one.name = None

    def show(self, shown: Kept) -> None:
        """What the search has found in its place goes, since the user means this cycle."""
        self.kept = [
            one for one in self.kept if one.is_shown or not one.template.shares_place(shown.template)
        ]
        self.kept.append(shown)

    def spare(self) -> Kept | None:
        """The one that must make room for another. Odd jobs do not push out the daily one."""
        found = [one for one in self.kept if not one.is_shown]
        older = found[: MOST_TEMPLATES // 2]
        return min(older, key=lambda one: one.cycles) if len(found) >= MOST_TEMPLATES else None

    def use(self, one: Kept) -> None:
        one.cycles += 1
        self.kept = [*(other for other in self.kept if other is not one), one]  # the page may be reading it
