"""The daemon as a process of its own."""

import json
import os
import subprocess
import sys
from contextlib import AbstractContextManager
from pathlib import Path

from tests.rig import wait_for

CHECKOUT = Path(__file__).parents[2]


class Run(AbstractContextManager):
    """`repcam run` with `config`, its files in `folder`. `launcher` is what follows `python -m`."""

    def __init__(self, folder, config, *, launcher=("repcam",), env=None, echo=True):
        self.config, self._echo = folder / "config.yaml", echo
        self._out, self._err = folder / "events.jsonl", folder / "log.txt"
        self.write_config(config)
        self.command = [sys.executable, "-m", *launcher]
        self.env = os.environ | {"XDG_STATE_HOME": str(folder / "state")} | (env or {})
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.process = subprocess.Popen(
                [*self.command, "run", "--config", self.config],
                stdout=out,
                stderr=err,
                env=self.env,
                cwd=CHECKOUT,
            )

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        if self._echo:
            print(self._out.read_text(), self.log)  # pytest shows it if the test failed

    def write_config(self, config):
        self.config.write_text(json.dumps(config))

    def repcam(self, *arguments):
        """Another command, with the same config and surroundings."""
        command = [*self.command, *arguments, "--config", self.config]
        return subprocess.run(
            command, capture_output=True, text=True, env=self.env, cwd=CHECKOUT, timeout=300
        )

    @property
    def log(self):
        return self._err.read_text()

    @property
    def events(self):
        return [json.loads(line) for line in self._out.read_text().split("\n")[:-1]]

    def wait_for(self, condition):
        """Long enough for a first start to compile the kernels."""

        def met():
            ended, value = self.process.poll() is not None, condition()
            assert value or not ended, "the daemon has ended"
            return value

        return wait_for(met, 300)

    def wait_for_event(self, kind, after=0):
        """The first such event that is not among the first `after`."""
        return self.wait_for(lambda: next((one for one in self.events[after:] if one["event"] == kind), None))

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)

    def status(self, field):
        """A number from /proc, such as VmRSS in kB or Threads."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next((int(line.split()[1]) for line in lines if line.startswith(f"{field}:")), 0)

    def descriptors(self):
        return len(list(Path(f"/proc/{self.process.pid}/fd").iterdir()))
