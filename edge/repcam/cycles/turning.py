"""Tells which way a wheel's template turns, so that turns against most take parts off."""

from dataclasses import replace

import numpy as np

from repcam.cycles import parameters as tuned
from repcam.cycles.balance import Balance
from repcam.cycles.lattice import AREA, DOWN, RIGHT
from repcam.cycles.memory import Kept, Memory
from repcam.cycles.template import Template

_RIGID = 0.8  # a likeness that a machine reaches, and a hand that stirs either way does not
_SAME_WHEEL = 0.7  # the cosine between the currents of two templates, or its negative if one runs backwards


class Turning:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._balances: dict[Kept, tuple[Balance, int]] = {}  # one for each wheel, and the template's side
        self._compared: dict[Kept, Template] = {}

    def net(self, kept: Kept) -> int:
        """For a cycle of this template: -1 if it undoes one, or else 1."""
        if kept not in self._balances and self._compared.get(kept) is not kept.template:
            known = self._memory.kept
            self._compared = {one: self._compared[one] for one in known if one in self._compared}
            self._balances = {one: self._balances[one] for one in known if one in self._balances}
            self._compared[kept] = kept.template
            if sides := self._sides(kept):
                lead = sum(side * one.cycles for one, side in sides.items())
                other = next((one for one in sides if one in self._balances), None)
                balance, side = self._balances[other] if other else (Balance(lead), 1)
                self._balances[kept] = balance, side * sides[other or kept]
        if kept not in self._balances:
            return 1
        balance, side = self._balances[kept]
        return balance.add(side)

    def way_back(self, kept: Kept) -> Kept | None:
        """Once for each wheel. With it the first turn back counts, and not only a run of three."""
        if not (kept.is_machine and kept.cycles == tuned.MACHINE_CYCLES and kept in self._balances):
            return None
        if -1 in self._sides(kept).values():
            return None
        steps = -kept.template.steps[::-1]
        steps[:, AREA] *= -1
        back = replace(kept.template, steps=steps, seconds=kept.template.seconds[::-1].copy())
        return Kept(back, kept.name, is_whole=kept.is_whole)

    def _sides(self, kept: Kept) -> dict[Kept, int]:
        """The templates of its wheel, itself among them: 1 for those that turn its way, and else -1."""
        if not (own := _current(kept.template)).any():
            return {}
        alike = {one: np.vdot(own, _current(one.template)).real for one in (kept, *self._memory.kept)}
        return {one: int(np.sign(cosine)) for one, cosine in alike.items() if abs(cosine) > _SAME_WHEEL}


def _current(template: Template) -> np.ndarray:
    """A cycle's net flow at each node, as a unit vector; or zeros, unless it is rigid and goes one way."""
    flow = (template.steps[:, RIGHT] + 1j * template.steps[:, DOWN]) * template.focus
    net = flow.sum(axis=0)
    turns = template.likeness >= _RIGID and abs(net).sum() > tuned.ONE_WAY * abs(flow).sum()
    return np.asarray(net / np.linalg.norm(net) if turns else 0 * net)
