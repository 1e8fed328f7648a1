"""All that the journal keeps beside its events. It is small, and lives in memory too."""

from dataclasses import dataclass, field

from repcam.journal.entry import Fields, Numbers


@dataclass
class ZoneRecord:
    totals: dict[str, int] = field(default_factory=dict)
    last_count: int = 0
    edges: str | None = None
    """Its rectangle and line. "was " comes before them once it has left the config."""
    open_bout: Fields | None = None
    """The stop that the running bout gets if the process is killed."""

    def add(self, earlier: "ZoneRecord") -> None:
        for activity, cycles in earlier.totals.items():
            self.totals[activity] = self.totals.get(activity, 0) + cycles
        self.last_count = self.last_count or earlier.last_count
        self.edges = self.edges or earlier.edges


@dataclass
class Ledger:
    numbers: Numbers = field(default_factory=Numbers)
    zones: dict[str, ZoneRecord] = field(default_factory=dict)
    places: dict[str, int] = field(default_factory=dict)
    """For each sink, the position of the last entry that it has delivered."""
    notes: dict[str, str] = field(default_factory=dict)

    def zone(self, name: str) -> ZoneRecord:
        return self.zones.setdefault(name, ZoneRecord())

    def add(self, earlier: "Ledger") -> None:
        """Takes in what an earlier run has left, whatever has been counted since."""
        self.numbers.seq = max(self.numbers.seq, earlier.numbers.seq)
        self.numbers.position = max(self.numbers.position, earlier.numbers.position)
        self.places, self.notes = earlier.places | self.places, earlier.notes | self.notes
        for name, record in earlier.zones.items():
            self.zone(name).add(record)
