"""What a report can list in the place of its sums. The command and the page need only these names."""

from typing import Literal

Listing = Literal[
    "activities",
    "stoppages",
    "sets",
    "alarms",
    "cycles",
    "odd",
    "steps",
    "reps",
    "percentiles",
    "histogram",
    "reasons",
    "entries",
]
