#!/usr/bin/env python3
"""Prints the manifest without which Raspberry Pi Imager 2 offers no settings for an image."""

import argparse
import hashlib
import json
import lzma
from datetime import date
from pathlib import Path

# Imager's tag for each 64-bit board. The Zero 2 W shares the Pi 3's.
_BOARDS = {
    "Raspberry Pi Zero 2 W": "pi3-64bit",
    "Raspberry Pi 3": "pi3-64bit",
    "Raspberry Pi 4": "pi4-64bit",
    "Raspberry Pi 5": "pi5-64bit",
}


def manifest(image: Path, url: str | None) -> dict[str, object]:
    with lzma.open(image) as card:
        digest, size = hashlib.file_digest(card, "sha256").hexdigest(), card.tell()
    system = {
        "name": image.name.removesuffix(".img.xz"),
        "description": "Counts and times repeating work with a camera. On Raspberry Pi OS Lite (64-bit).",
        "icon": "",
        "url": url or image.resolve().as_uri(),
        "release_date": date.fromtimestamp(image.stat().st_mtime).isoformat(),
        "image_download_size": image.stat().st_size,
        "extract_size": size,
        "extract_sha256": digest,
        "init_format": "cloudinit-rpi",
        "devices": sorted(set(_BOARDS.values())),
    }
    boards = [{"name": name, "tags": [tag], "matching_type": "exclusive"} for name, tag in _BOARDS.items()]
    return {"imager": {"devices": boards}, "os_list": [system]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("image", type=Path, help="the .img.xz file")
    parser.add_argument("url", nargs="?", help="where it is published; by default, where it lies")
    arguments = parser.parse_args()
    print(json.dumps(manifest(arguments.image, arguments.url), indent=2))
