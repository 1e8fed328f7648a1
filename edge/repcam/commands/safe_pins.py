"""`repcam safe-pins`"""

from pathlib import Path

import click

from repcam.commands import options


@click.command("safe-pins")
@options.config
def safe_pins(config: Path | None) -> None:
    """Switch off the pins that a killed `run` left behind.

    The service does this by itself. The config is not read: it only tells which run is meant.
    """
    from repcam.service.folders import pin_record
    from repcam.sinks.gpio.record import switch_off_recorded

    switch_off_recorded(pin_record(config))
