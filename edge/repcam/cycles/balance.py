"""Tells the parts that a belt or a wheel makes from those that it takes back by running backwards."""

MOST = 30  # after so many the other way, that way has become forward


class Balance:
    """Forward is the way that most have lately gone."""

    def __init__(self, lead: int = 0) -> None:
        """`lead` is by how many the side +1 is ahead."""
        self._lead = min(max(lead, -MOST), MOST)

    def add(self, side: int) -> int:
        """1 if this one went forward, or else -1."""
        net = -1 if side * self._lead < 0 else 1
        self._lead = min(max(self._lead + side, -MOST), MOST)
        return net
