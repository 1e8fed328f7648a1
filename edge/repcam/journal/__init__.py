"""The device's memory: `seq`, totals, events and how far each sink has got, in one SQLite file."""
