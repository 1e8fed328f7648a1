"""Takes the daemon's place in the emulated Arm machine, which is too slow to watch video.

It gives the real pin output a bout of sawing that runs straight into sanding, with 7 cycles in all.
SIGUSR1 makes its main loop hang.
"""

import signal
import time
from pathlib import Path

from repcam.config.load import load_config
from repcam.service.folders import pin_record
from repcam.sinks.gpio.pins import Pins
from repcam.sinks.gpio.rules import PinInputs
from repcam.system.notify import Notifier

stops = []
signal.signal(signal.SIGTERM, lambda *_: stops.append(True))
signal.signal(signal.SIGUSR1, lambda *_: time.sleep(3600))

notifier, pins = Notifier(), Pins(pin_record(None))
pins.configure(load_config(Path("/etc/repcam/config.yaml")).gpio)
notifier.send("READY=1")
pins.show(PinInputs((("all", "sawing"),), healthy=True))
pins.add_cycles("all", "sawing", 3)
pins.add_cycles("all", "sanding", 4)
while not stops:
    pins.show(PinInputs((("all", "sanding"),), healthy=True))
    notifier.status("pulsing" if pins.pulsing else "sanding")
    notifier.alive(time.monotonic())
    time.sleep(0.25)
pins.close(5)
