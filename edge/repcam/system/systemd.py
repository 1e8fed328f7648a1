"""Tells systemd what to do with the installed service, for the commands that root runs."""

import subprocess

from repcam.errors import RepcamError


def systemctl(*arguments: str) -> None:
    if subprocess.run(["systemctl", *arguments], check=False).returncode:
        raise RepcamError(f"`systemctl {' '.join(arguments)}` failed; `sudo repcam check` may say why")
