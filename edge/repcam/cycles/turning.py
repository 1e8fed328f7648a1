"""Finds the template that is another one run backwards, as when a wheel is turned back."""

from dataclasses import replace

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.balance import Balance
from repcam.cycles.lattice import AREA, DOWN, RIGHT
from repcam.cycles.memory import Kept, Memory
from repcam.cycles.template import STATES, Template, features

_RIGID = 0.8  # a likeness that a machine reaches, and a hand that stirs either way does not
_REVERSED = 0.45  # with the other run backwards, which may be at another pace
_UNLIKE = 0.4  # of that, at most, for the motion run forwards: what goes to and fro is its own reverse
_DIAGONALS = np.arange(STATES), (np.arange(STATES) + np.arange(STATES)[:, None]) % STATES


class Turning:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._balances: dict[Kept, tuple[Balance, int]] = {}
        self._compared: dict[Kept, tuple[Template, int]] = {}

    def net(self, kept: Kept) -> int:
        """For a cycle of this template: -1 if it undoes one, or else 1."""
        known = self._memory.kept
        if kept not in self._balances and self._compared.get(kept) != (kept.template, len(known)):
            self._compared = {one: self._compared[one] for one in known if one in self._compared}
            self._balances = {one: self._balances[one] for one in known if one in self._balances}
            self._compared[kept] = kept.template, len(known)
            if other := next((one for one in known if is_reverse(kept.template, one.template)), None):
                balance, side = self._balances.setdefault(other, (Balance(other.cycles - kept.cycles), 1))
                self._balances[kept] = balance, -side
        if kept not in self._balances:
            return 1
        balance, side = self._balances[kept]
        return balance.add(side)

    def way_back(self, kept: Kept) -> Kept | None:
        """Once for each wheel. With it the first turn back counts, and not only a run of three."""
        is_new = kept.is_machine and kept.cycles == tuned.MACHINE_CYCLES and kept not in self._balances
        if is_new and _turns(kept.template) and is_reverse(back := _backwards(kept.template), kept.template):
            return Kept(back, kept.name, is_whole=kept.is_whole)
        return None


def is_reverse(template: Template, other: Template) -> bool:
    if (
        template is other
        or min(template.likeness, other.likeness) < _RIGID
        or not template.shares_place(other)
    ):
        return False
    likeness = _likeness(_backwards(template).steps, other)
    return likeness > _REVERSED and _likeness(template.steps, other) < _UNLIKE * likeness


def _backwards(template: Template) -> Template:
    steps = -template.steps[::-1]
    steps[:, AREA] *= -1
    return replace(template, steps=steps, seconds=template.seconds[::-1].copy())


def _turns(template: Template) -> bool:
    """Whether each place sees its motion go one way."""
    flow = template.steps[:, RIGHT] + 1j * template.steps[:, DOWN]
    return bool(
        abs(flow.sum(axis=0)) @ template.focus > tuned.ONE_WAY * abs(flow).sum(axis=0) @ template.focus
    )


def _likeness(steps: np.ndarray, other: Template) -> float:
    """From whichever state they are most alike."""
    return float((features(other, steps) @ other.states[0].T)[_DIAGONALS].mean(axis=1).max())
