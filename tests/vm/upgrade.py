"""A device of the last release takes the package, and then lives a hard life. It takes about an hour.

sudo python -m tests.vm.upgrade FOLDER DEB [STEP...]
"""

import json
import random
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path

from tests.rig.page import Bench, bench_scene
from tests.rig.process import CHECKOUT
from tests.vm.pi import CAMERA_URL, CONFIG_TXT, Pi, passed, system, until

RELEASED = "541de16"
CUTS, MAY_LOSE_S = 20, 5
ZERO_2_W_FREE_MB = 228
BOOT_LINES = "[all]\n# repcam: pins off while booting (install.sh rewrites these lines)\n{}# repcam: end\n"
CONFIG = f"""\
source: {CAMERA_URL}
web: {{}}
zones: [{{name: bench}}]
gpio: [{{pin: 'gpiochip0:0', mode: health}}, {{pin: 'gpiochip0:1'}}]
"""
EVERYTHING = """
  - {name: press, left: 0.8, down_after_s: 600}
  - {name: lathe, right: 0.2, cycle_s: 30}
  - {name: belt, top: 0.85, line: [0.5, 0.87, 0.5, 0.98]}
shifts: [{name: day, from: '00:00', to: '24:00'}]
mqtt: {host: 127.0.0.1}
prometheus: {}
modbus: {}
shop: {}
notify: [{name: Foreman, url: 'json://127.0.0.1:1', send: [summaries]}]
"""


@contextmanager
def running(pi):
    with Bench() as bench, pi:
        pi.power_on(bench.server_port)
        until(lambda: pi.run("systemctl is-active repcam", check=False) == "active")
        yield bench


def log_in(pi):
    password = pi.run("cat /root/password")
    until(lambda: pi.page.post("login", {"password": password}).status == 200)
    until(lambda: (state(pi)["health"] or {}).get("camera") == "ok")


def state(pi):
    return pi.page.get("state").json


def total(pi):
    return sum(state(pi)["zones"][0]["totals"].values())


def count(pi, bench, cycles):
    before = total(pi)
    bench.work("sawing", cycles)
    until(lambda: bench.is_idle and state(pi)["zones"][0]["activity"] == "idle")
    return total(pi) - before


def compiled(pi):
    return pi.run("find /var/cache/repcam /root -name '*.nbc'")


def daemon_mb(pi, field):
    return (
        int(pi.run(f"grep {field} /proc/$(systemctl show --value -p MainPID repcam)/status").split()[1])
        / 1024
    )


def upgrade(pi):
    pi.write_card({"config.txt": CONFIG_TXT + BOOT_LINES.format("gpio=17=op,dh,pu\n")})
    with running(pi) as bench:
        pi.run(f"""
            printf '%s' "{CONFIG}" >/etc/repcam/config.yaml
            mkdir /etc/systemd/system/repcam.service.d; chmod g+w /etc/repcam
            printf '[Service]\\nReadWritePaths=/etc/repcam\\n' >/etc/systemd/system/repcam.service.d/page.conf
            systemctl daemon-reload; systemctl restart repcam
            repcam password | sed -n 's/^Password: *//p' >/root/password""")
        pi.page.tls = False  # that release's default
        log_in(pi)
        before = count(pi, bench, 20)
        assert before > 15
        passed(f"{pi.run('repcam --version')}, from install.sh, counts {before} of 20")

        began = time.monotonic()
        pi.run("apt-get install --yes /opt/repcam.deb")
        assert pi.run("systemctl is-active repcam; systemctl is-enabled repcam").split() == [
            "active",
            "enabled",
        ]
        assert "/lib/systemd" in pi.run("systemctl show -p FragmentPath repcam")
        assert pi.run("cat /etc/repcam/config.yaml") == CONFIG.strip() and not compiled(pi)
        passed(
            f"{pi.run('repcam --version')} is ready {time.monotonic() - began:.0f} s later, with no compile"
        )
        pi.page.tls = True
        log_in(pi)
        assert total(pi) == before and count(pi, bench, 20) == 20, (before, total(pi))
        passed("it has the old total and the old password, and counts 20 of 20")
        # This board has no BCM pins, so that one counts as given up.
        boot_config = pi.run("cat /boot/firmware/config.txt")
        assert boot_config.startswith(CONFIG_TXT) and "gpio=17=ip,pu" in boot_config
        passed("the helper has rewritten the boot lines on the FAT partition")
        pi.run("sync")


def teach(pi):
    with running(pi) as bench:
        config = CONFIG.replace("zones: [{name: bench}]\n", "") + "zones:\n  - {name: bench}" + EVERYTHING
        pi.run(f"""
            systemctl stop repcam
            printf '%s' "{config}" >/etc/repcam/config.yaml
            rm -f /swap; fallocate -l 1G /swap; chmod 600 /swap; mkswap /swap; swapon /swap
            sync; echo 3 >/proc/sys/vm/drop_caches
            free=$(awk '/MemAvailable/ {{print int($2 / 1024)}}' /proc/meminfo)
            mount -t ramfs ballast /mnt; head -c $((free - {ZERO_2_W_FREE_MB}))M /dev/zero >/mnt/ballast
            systemctl start repcam""")
        log_in(pi)
        assert all(pi.page.get("picture.jpg").status == 200 for _ in range(10))
        free_mb = pi.run("awk '/MemAvailable/ {print int($2 / 1024)}' /proc/meminfo")
        passed(f"four zones and everything on take {daemon_mb(pi, 'VmHWM'):.0f} MB, and leave {free_mb}")

        levels, dropped = pi.levels(0), state(pi)["health"]["dropped_frames"]
        for activity in ("sawing", "hammering"):
            answer = pi.page.post("teach/record", {"zone": "bench", "activity": activity})
            assert answer.status == 200, answer.json
            bench.work(activity, 14)
            outcome = until(lambda: pi.page.taught("done", "failed", "asking"))
            assert outcome["phase"] == "done", outcome
        assert pi.levels(0) == levels and levels.endswith("1") and not compiled(pi)
        swapped_mb, most_mb = daemon_mb(pi, "VmSwap"), daemon_mb(pi, "VmHWM")
        assert swapped_mb == 0 and most_mb < 200, (swapped_mb, most_mb)
        dropped = state(pi)["health"]["dropped_frames"] - dropped
        passed(f"it is taught twice, with its pin on, nothing in swap and {dropped} frames dropped")
        assert count(pi, bench, 20) == 20 and state(pi)["zones"][0]["totals"]["sawing"] == 20
        passed(f"and names and counts the work, having taken at most {daemon_mb(pi, 'VmHWM'):.0f} MB")
        pi.run("swapoff /swap; rm /swap; sync")


def cuts(pi):
    """Every second cut comes while the page saves the config."""
    chance, kept, names, seen = random.Random(0), range(10**9), set(), []
    for cut in range(CUTS + 1):
        with running(pi) as bench:
            log_in(pi)
            found = total(pi)
            assert found in kept and not compiled(pi), (found, kept)
            name = pi.page.get("settings").json["settings"]["shifts"][0]["name"]
            assert (
                state(pi)["health"]["journal"] == "ok"
                and pi.run("systemctl show -p NRestarts repcam")[-2:] == "=0"
            )
            assert (
                pi.run("runuser -u repcam -- sqlite3 /var/lib/repcam/journal.db 'PRAGMA integrity_check'")
                == "ok"
            )
            assert "damaged" not in (faults := json.dumps(pi.page.get("device").json["faults"]))
            if cut:
                assert name in names and "the power failed" in faults
                passed(f"cut {cut}: back, and has {found} of the {seen[-1][1]} that it last showed")
            if cut == CUTS:
                pi.run("systemctl stop repcam; sync")
                return
            seen, names = [(0, found)], {name}
            began_at = time.monotonic()
            bench.work("sawing", 200)
            until(lambda least=found + 10: total(pi) > least)
            users = [threading.Thread(target=look, args=(pi, seen))]
            if cut % 2:
                users.append(threading.Thread(target=save, args=(pi, names)))
            for user in users:
                user.start()
            time.sleep(MAY_LOSE_S + 1 + chance.random() * 4)
            pi.cut_power_at_write(chance.randint(1, 4))
            cut_at = time.monotonic()
            for user in users:
                user.join()
            filmed = found + int(200 * (cut_at - began_at) / bench_scene("sawing", 200).duration_s)
            kept = range(max(n for at, n in seen if at < cut_at - MAY_LOSE_S), filmed + 1)


def look(pi, seen):
    """Until the power goes."""
    with suppress(OSError, HTTPException):
        while True:
            found = total(pi)
            seen.append((time.monotonic(), found))
            time.sleep(0.5)


def save(pi, names):
    """`names` are those that the config may have after the cut: the last saved, and the next."""
    with suppress(OSError, HTTPException):
        while True:
            names.add(name := f"day {time.monotonic_ns()}")
            if pi.page.save(shifts=[{"name": name, "from": "00:00", "to": "24:00"}]).status == 200:
                names &= {name}


def care(pi):
    with running(pi):
        log_in(pi)
        before = total(pi)
        assert pi.page.post("device/time-zone", {"name": "Asia/Kathmandu"}).status == 200
        until(
            lambda: (
                "+0545" in pi.page.get("device/diagnostics.txt").body.decode()
                and pi.run("date +%z") == "+0545"
            )
        )
        passed("the page sets the time zone")
        connect = "import socket; socket.socket(socket.AF_UNIX).connect('/run/repcam-admin')"
        assert "denied" in pi.run(f'runuser -u nobody -- python3 -c "{connect}"', check=False)
        passed("no other user reaches the helper")
        boot = pi.run("cat /proc/sys/kernel/random/boot_id")
        assert pi.page.post("device/restart", {"what": "device"}).status == 200
        until(lambda: pi.is_up() and pi.run("cat /proc/sys/kernel/random/boot_id") != boot)
        log_in(pi)
        passed("and restarts the device")

        pi.run("kill -STOP $(systemctl show --value -p MainPID repcam)")
        until(lambda: "it hung" in pi.run("cat /var/lib/repcam/faults.log"))
        passed("a hang is among the faults")
        log_in(pi)
        print(result := pi.run("repcam selftest --yes", check=False))
        assert re.search("ok   kernels: none.*ok   counts", result, re.DOTALL) and not compiled(pi)
        assert pi.run("systemctl is-active repcam") == "active"

        kept = "cat /etc/repcam/config.yaml /boot/firmware/config.txt"
        files = pi.run(kept)
        pi.run("apt-get purge --yes repcam; ! test -e /opt/repcam -o -L /usr/local/bin/repcam")
        assert pi.levels(0).endswith("0") and pi.run(kept) == files
        pi.run("apt-get install --yes /opt/repcam.deb")
        log_in(pi)
        assert total(pi) == before and pi.run(kept) == files
        passed("purged and installed again, it has its config, its history and its boot lines")


def main(folder, deb, *steps):
    root = system(Path(folder).resolve(), "bookworm", "python3-venv")
    if not (root / "etc/systemd/system/multi-user.target.wants/repcam.service").is_symlink():
        subprocess.run([CHECKOUT / "tests/vm/old-release", RELEASED, root, sys.executable], check=True)
    (root / "etc/systemd/network/eth0.network").write_text(
        "[Match]\nName=eth0\n[Network]\nAddress=10.0.2.15/24\n"
    )
    subprocess.run(["systemctl", f"--root={root}", "--quiet", "enable", "systemd-networkd"], check=True)
    shutil.copy(deb, root / "opt/repcam.deb")
    for step in (upgrade, teach, cuts, care):
        if not steps or step.__name__ in steps:
            step(Pi(root))
    print("ALL PASSED")


if __name__ == "__main__":
    main(*sys.argv[1:])
