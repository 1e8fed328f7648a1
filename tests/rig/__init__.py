"""Stand-ins for hardware, and the servers and processes that the appliance's tests run."""

import time


def wait_for(condition, timeout_s=60):
    """The condition's first true value. The limit is generous, since it only matters when a test fails."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return value
