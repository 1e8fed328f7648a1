"""The image's stage on Debian Trixie, its first boot, and a phone on a simulated radio. About 20 minutes.

sudo python -m tests.vm.first_boot FOLDER DEB
"""

import hashlib
import os
import re
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

from tests.rig.page import Bench
from tests.rig.process import CHECKOUT
from tests.vm.pi import CAMERA_URL, CONFIG_TXT, Pi, passed, system, until

STAGE = CHECKOUT / "image/stage-repcam/00-repcam"
LOGIN = "repcam-login.txt"
PACKAGES = "network-manager wpasupplicant comitup cloud-init netplan.io hostapd curl udhcpc"
# Of the three radios, the phone's and the router's are each put in a network of their own.
RADIOS = """
for place in phone:1 router:2; do
    ip netns add ${place%:*}; iw phy phy${place#*:} set netns name ${place%:*}
done"""
ROUTER = """
printf '%s\\n' interface=wlan2 ssid=Works channel=1 hw_mode=g wpa=2 wpa_passphrase=the-works-key \\
    wpa_key_mgmt=WPA-PSK rsn_pairwise=CCMP >/run/hostapd.conf
ip -n router address add 192.168.7.1/24 dev wlan2
ip netns exec router hostapd -B /run/hostapd.conf >/dev/null 2>&1
ip netns exec router dnsmasq --port=0 --dhcp-range=192.168.7.9,192.168.7.9 --pid-file >/dev/null 2>&1"""
FAILING_START = f"""
cp /etc/repcam/config.yaml /run && echo 'broken: [' >/etc/repcam/config.yaml
rm /boot/firmware/{LOGIN} && systemctl start repcam-first-boot
cat /run/config.yaml >/etc/repcam/config.yaml && sync"""


def staged(folder, deb):
    """What pi-gen would do with our stage, on a copy of a system like Raspberry Pi OS Lite."""
    base, root = system(folder, "trixie", *PACKAGES.split()), folder / "image"
    shutil.rmtree(root, ignore_errors=True)
    subprocess.run(["cp", "-a", base, root], check=True)
    files = {
        "etc/hostname": "repcam\n",
        "etc/hosts": "127.0.0.1\tlocalhost\n127.0.1.1\t\trepcam\n",
        "etc/machine-id": "",
        "etc/cloud/cloud.cfg.d/99_pi.cfg": (
            "datasource_list: [NoCloud]\ndatasource: {NoCloud: {seedfrom: 'file:///boot/firmware/'}}\n"
            "network: {config: disabled}\n"
        ),
        "var/lib/NetworkManager/NetworkManager.state": "[main]\nWirelessEnabled=false\n",
        "etc/modules-load.d/radios.conf": "mac80211_hwsim\n",
        "etc/modprobe.d/radios.conf": "options mac80211_hwsim radios=3\n",
        "etc/systemd/system/NetworkManager.service.d/radios.conf": (
            "[Unit]\nWants=radios.service\nAfter=radios.service\n"
        ),
        "etc/systemd/system/radios.service": "[Service]\nType=oneshot\nExecStart=bash /opt/radios\n",
        "opt/radios": RADIOS,
    }
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    script = 'on_chroot() { chroot "$ROOTFS_DIR" bash; }; export -f on_chroot; ./01-run.sh'
    env = os.environ | {
        "QEMU_CPU": "cortex-a53",
        "ROOTFS_DIR": str(root),
        "REPCAM_DEB": str(Path(deb).resolve()),
    }
    subprocess.run(["bash", "-c", script], cwd=STAGE, env=env, check=True, stdout=subprocess.DEVNULL)
    assert (
        not list(root.glob("var/lib/repcam/**/*"))
        and "\nap_password" not in (root / "etc/comitup.conf").read_text()
    )
    passed("the stage installs the package, and leaves no secret in the image")
    return root


def first_boot(pi, camera_port=None):
    """Then the plug is pulled, and the card is read in a PC."""
    with pi:
        pi.power_on(camera_port)
        until(lambda: pi.run(f"ls /boot/firmware/{LOGIN} && sync", check=False).endswith(LOGIN))
    return dict(re.findall(r"(?m)^([\w ]+): +(.*?)\r$", pi.on_card("mtype", LOGIN)))


def join(pi, ssid, key):
    """Whether the phone gets an address."""
    security = f'psk="{key}"' if key else "key_mgmt=NONE"
    return "lease of" in pi.run(
        f"""
        ip netns pids phone | xargs -r kill; sleep 2
        printf 'network={{\\nssid="{ssid}"\\n{security}\\n}}\\n' >/run/phone.conf
        ip netns exec phone wpa_supplicant -B -i wlan1 -c /run/phone.conf >/dev/null 2>&1
        ip netns exec phone udhcpc -i wlan1 -n -q -t 10 -s /bin/true
        ip -n phone address replace 10.41.0.99/24 dev wlan1""",
        check=False,
    )


def fetch(pi, place, *arguments):
    return pi.run(f"ip netns exec {place} curl -sk -m 60 {' '.join(arguments)}", check=False)


def main(folder, deb):
    pi = Pi(staged(Path(folder).resolve(), deb))
    card = {"config.txt": CONFIG_TXT, "meta-data": "instance-id: card\n", "user-data": "#cloud-config\n"}
    pi.write_card(card)
    login = first_boot(pi)
    name = login["Hotspot"]
    assert re.fullmatch("repcam-.{4}", name) and f"https://{name}.local:8080" in login["Address"]
    passed("the first boot writes a name and passwords of its own on the card")

    with Bench() as bench, pi:
        pi.power_on(bench.server_port)
        until(lambda: pi.page.post("login", {"password": login["Password"]}).status == 200)
        certificate = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(("127.0.0.1", pi.page.port)))
        assert hashlib.sha256(certificate).digest().hex(":").upper() in login["Certificate"]
        # The one emulated core is busy until the hotspot's page is up.
        until(lambda: "Running on" in pi.run("journalctl -u comitup-web"))
        assert pi.page.post("device/camera", {"source": CAMERA_URL}).status == 200
        until(lambda: (pi.page.get("state").json["health"] or {}).get("camera") == "ok")
        bench.work("sawing", 20)
        until(lambda: pi.page.get("state").json["zones"][0]["totals"] == {"repeating": 20}, 120)
        assert not pi.run("find /var/cache/repcam /root -name '*.nbc'")
        passed("its password and certificate are the page's, on which a camera is chosen and counts 20 of 20")

        pi.run(ROUTER)
        until(lambda: join(pi, name, login["Its key"]), 300)
        assert not join(pi, name, None) and not join(pi, name, "a-neighbours-guess")
        assert join(pi, name, login["Its key"])
        assert "repcam" in fetch(
            pi, "phone", f"--resolve {name}.local:8080:10.41.0.1", f"https://{name}.local:8080"
        )
        until(lambda: "Works" in fetch(pi, "phone", "http://10.41.0.1/"), 300)
        assert "Works" not in pi.run("curl -s -m 10 http://10.0.2.15/", check=False)
        passed(
            "the hotspot takes only its key, and shows the page and the Wi-Fi networks, but not on Ethernet"
        )
        fetch(pi, "phone", "-d ssid=Works -d password=the-works-key", "http://10.41.0.1/connect")
        until(lambda: "repcam" in fetch(pi, "router", "https://192.168.7.9:8080/"), 300)
        memory = pi.page.get("device").json["facts"]["memory"]
        passed(f"the phone picks the Wi-Fi, where the page then is; {memory}")

        pi.run(FAILING_START)
        failed = pi.run(f"cat /boot/firmware/{LOGIN}")
        key = pi.run("sed -n 's/^ap_password: //p' /etc/comitup.conf")
        assert "did not start" in failed and key in failed and key != login["Its key"]
        passed("if repcam cannot start, the card says so, and still has the hotspot's new key")

    pi.on_card("mdel", LOGIN)
    renewed = first_boot(pi)
    assert [
        key for key in ("Password", "Hotspot", "Its key", "Certificate") if renewed[key] != login[key]
    ] == ["Password", "Its key"]
    passed("with that file deleted, the next boot makes new passwords")

    pi.write_card(card | {"user-data": "#cloud-config\nhostname: press-3\nmanage_etc_hosts: true\n"})
    other = first_boot(pi)
    assert other["Hotspot"] == "press-3" and not {*other.values()} & {*login.values()}
    passed("a second card keeps the name that Imager gave it, and shares no secret with the first")
    print("ALL PASSED")


if __name__ == "__main__":
    main(*sys.argv[1:])
