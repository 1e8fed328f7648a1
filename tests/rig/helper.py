"""The root helper's own code on a socket in a folder, with that folder's config.txt, and with stand-ins
for timedatectl and systemd-run that only note how they were called.

`python -m tests.rig.helper FOLDER ARGUMENTS...` is the `repcam` command on such a Pi.
"""

import os
import socketserver
import sys
import threading
from pathlib import Path
from unittest.mock import patch

from repcam.admin import boot_lines, helper
from tests.rig.chips import Chips

ORIGINAL = b"# caf\xe9\r\ncamera_auto_detect=1\r\n[pi5]\r\narm_boost=1"


class _Request(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(helper.serve(self.rfile.read()))


def be_a_pi(folder, set_attribute=setattr):
    (folder / "boot").mkdir(exist_ok=True)
    if not (path := folder / "boot/config.txt").exists():
        path.write_bytes(ORIGINAL)
    set_attribute(boot_lines, "BOOT_CONFIG", path)

    def note(*command):
        with (folder / "calls").open("a") as calls:
            print(*command, file=calls)

    set_attribute(helper, "_run", note)
    return path


if __name__ == "__main__":
    from repcam.commands.cli import main

    Chips(devices := Path(sys.argv.pop(1)))
    be_a_pi(folder := devices.parent)
    (address := folder / "admin").unlink(missing_ok=True)
    server = socketserver.UnixStreamServer(str(address), _Request)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with patch.dict(os.environ, REPCAM_ADMIN_SOCKET=str(address)):
        main()
