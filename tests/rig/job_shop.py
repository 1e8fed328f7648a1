"""A plant whose operator makes entries. The test takes the place of the shop's thread."""

import itertools

from repcam.journal.history import clock
from repcam.journal.shifts import stamp
from repcam.reports import formats
from repcam.shop.shop import Shop
from tests.rig.plant import Plant

JOBS = [
    {"name": "bracket", "ideal_cycle_s": 4, "parts_per_cycle": 2, "quantity": 500},
    {"name": "hinge", "ideal_cycle_s": 9},
]
SHOP = {"zones": [{"name": "press", "down_after_s": 60}], "shop": {"jobs": JOBS}}


class JobShop(Plant):
    ids = itertools.count()

    def start(self, **config):
        self.shop = None
        super().start(**config)

    def reload(self, **config):
        super().reload(**SHOP | config)
        self.shop = self.shop or Shop(self.journal, self.folder)
        self.shop.configure(self.config, {})

    def tell(self, cycles):
        super().tell(cycles)
        for cycle in cycles:
            self.shop.send(cycle)

    def enter(self, kind, login="operator", **entry):
        self.commit()
        entry = {"id": f"e{next(self.ids)}", "zone": self.config.zones[0].name} | entry
        booked, _ = self.shop.enter(kind, entry, login)
        self.commit()
        return booked

    def look(self):
        """The first zone's live figures."""
        self.commit()
        self.shop.look()
        self.commit()
        self.shop.look()
        return self.shop.states.get(self.config.zones[0].name)

    def sheet(self):
        self.look()
        self.shop._sheets.clear()
        return self.shop.sheet(self.config.zones[0].name)

    def listed(self, listing, *arguments, **keys):
        self.look()
        return list(formats.items(self.report(*arguments, **keys), listing))

    def lines(self, *arguments, **keys):
        self.look()
        return super().lines(*arguments, **keys)

    def ago(self, seconds=0):
        return stamp(clock.now() - round(1000 * seconds))
