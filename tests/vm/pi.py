"""A virtual Pi: Debian arm64 on QEMU's Cortex-A53 with 512 MB, a FAT boot partition and a GPIO chip.

Its network leads nowhere but to the test's camera, and from the test to its page.
"""

import base64
import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import AbstractContextManager, suppress
from http.client import HTTPException

from tests.rig.page import Client
from tests.rig.process import CHECKOUT
from tests.rig.servers import free_port

CAMERA_URL = "http://10.0.2.100/"
CONFIG_TXT = "camera_auto_detect=1\n[pi5]\narm_boost=1\n"


def until(condition, timeout_s=900):
    """The condition's first true value. A machine that is not up yet counts as a no."""
    deadline = time.monotonic() + timeout_s
    while True:
        with suppress(OSError, HTTPException):
            if value := condition():
                return value
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(1)


def passed(text):
    print(f"{time.strftime('%X')} passed: {text}", flush=True)


def system(folder, release, *packages):
    """Built once, and kept."""
    if not (root := folder / release).exists():
        shutil.rmtree(draft := root.with_suffix(".part"), ignore_errors=True)
        subprocess.run([CHECKOUT / "tests/vm/arm-system", release, draft, *packages], check=True)
        draft.rename(root)
    return root


class Pi(AbstractContextManager):
    def __init__(self, root):
        self._root, self._work = root, root.with_name(f"{root.name}-machine")
        self._disk, self._card, self._trace = (self._work / name for name in ("disk", "card", "trace"))
        self._qemu = None

    def __exit__(self, failure, *_):
        if failure:
            with suppress(OSError):
                print(self.run("journalctl --no-pager | grep -v qemu-ga | tail -n 80", check=False))
        self.cut_power()

    def write_card(self, boot_files):
        shutil.rmtree(self._work, ignore_errors=True)
        self._work.mkdir()
        subprocess.run(["mke2fs", "-q", "-t", "ext4", "-d", self._root, self._disk, "6G"], check=True)
        subprocess.run(
            ["mkfs.vfat", "-C", "-n", "bootfs", self._card, "65536"], check=True, capture_output=True
        )
        for name, text in boot_files.items():
            subprocess.run(["mcopy", "-i", self._card, "-", f"::{name}"], input=text.encode(), check=True)

    def on_card(self, tool, name):
        """What a PC with the card in its reader would do: mtype or mdel."""
        return subprocess.check_output([tool, "-i", self._card, f"::{name}"]).decode()

    def power_on(self, camera_port=None):
        port, agent = free_port(), self._work / "agent"
        network = f"user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:8080"
        if camera_port:
            network += f",guestfwd=tcp:10.0.2.100:80-cmd:nc 127.0.0.1 {camera_port}"
        agent.unlink(missing_ok=True)
        self._trace.unlink(missing_ok=True)
        options = [
            *(("-M", "virt"), ("-cpu", "cortex-a53"), ("-m", "512"), ("-display", "none")),
            ("-serial", f"file:{self._work}/console.log"),
            ("-kernel", max(self._root.glob("boot/vmlinuz-*"))),
            ("-initrd", max(self._root.glob("boot/initrd.img-*"))),
            ("-append", "root=/dev/vda rw quiet mitigations=off net.ifnames=0"),
            *(("-drive", f"file={path},format=raw,if=virtio") for path in (self._disk, self._card)),
            *(("-netdev", network), ("-device", "virtio-net-pci,netdev=net,romfile=")),
            *(
                ("-device", "virtio-serial-pci"),
                ("-chardev", f"socket,id=agent,path={agent},server=on,wait=off"),
            ),
            ("-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0"),
            *(("-trace", "pl061_set_output"), ("-trace", f"virtio_blk_handle_write,file={self._trace}")),
        ]
        self._qemu = subprocess.Popen(["qemu-system-aarch64", *(word for pair in options for word in pair)])
        self.page = Client(port, tls=True)
        until(self.is_up)

    def is_up(self):
        return self._ask("guest-ping", timeout_s=5) == {}

    def cut_power(self):
        """All that the machine has not yet sent to its disks is lost."""
        if self._qemu:
            self._qemu.kill()
            self._qemu.wait()

    def cut_power_at_write(self, number):
        """As that write from now on is under way."""
        with self._trace.open() as trace:
            trace.seek(0, 2)
            while number > 0:
                assert self._qemu.poll() is None
                number -= trace.read().count("virtio_blk_handle_write")
                time.sleep(0.0005)
        self.cut_power()

    def levels(self, line):
        """Each level that the line has had since power-on, by QEMU's own record."""
        return "".join(re.findall(rf"setting output {line} to ([01])", self._trace.read_text()))

    def run(self, script, *, check=True):
        """As root. Gives what it printed."""
        command = ["-c", f"export HOME=/root; exec 2>&1; set -e -o pipefail\n{script}"]
        pid = self._ask("guest-exec", path="/bin/bash", arg=command, **{"capture-output": True})["pid"]
        while not (status := self._ask("guest-exec-status", pid=pid))["exited"]:
            time.sleep(0.5)
        output = base64.b64decode(status.get("out-data", "")).decode(errors="replace").strip()
        assert not (check and status.get("exitcode") != 0), f"{script}\n{output}"
        return output

    def _ask(self, command, timeout_s=300, **arguments):
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(timeout_s)
            link.connect(str(self._work / "agent"))
            mark = time.monotonic_ns()  # the agent also answers what was asked before it ran
            link.sendall(json.dumps({"execute": command, "arguments": arguments, "id": mark}).encode())
            for line in link.makefile():
                if (answer := json.loads(line)).get("id") == mark:
                    return answer["return"]
        raise ConnectionError("the machine has gone")
