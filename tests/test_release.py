"""What the package and the image are built from."""

import hashlib
import json
import lzma
import re
import subprocess
import sys
import tomllib

from packaging.requirements import Requirement

from tests.rig.process import CHECKOUT

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]


def test_the_release_has_one_version():
    version = PROJECT["version"]
    assert (CHECKOUT / "debian/changelog").read_text().startswith(f"repcam ({version}) ")
    assert re.search(r"(?m)^## (\d.*)", (CHECKOUT / "CHANGELOG.md").read_text())[1] == version
    assert f"repcam_{version}_arm64.deb" in (CHECKOUT / "README.md").read_text()


def test_the_package_has_every_library_but_numpy():
    pinned = dict(re.findall(r"(?m)^(.+)==(.+)$", (CHECKOUT / "debian/requirements.txt").read_text()))
    wanted = [Requirement(line) for line in PROJECT["dependencies"]]
    assert [one.name for one in wanted if pinned.get(one.name, "0") not in one.specifier] == ["numpy"]


def test_the_manifest_describes_the_card_and_not_its_packed_file(tmp_path):
    (image := tmp_path / "a b.img.xz").write_bytes(lzma.compress(card := bytes(range(256)) * 4096))
    text = subprocess.check_output([sys.executable, CHECKOUT / "image/manifest.py", image])
    (system,) = json.loads(text)["os_list"]
    assert (system["extract_size"], system["extract_sha256"]) == (len(card), hashlib.sha256(card).hexdigest())
    assert (system["url"], system["init_format"]) == (image.as_uri(), "cloudinit-rpi")
