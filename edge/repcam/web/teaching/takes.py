"""The takes in a zone's bundle, and the bouts that they were made of."""

import functools
import re
from datetime import datetime
from pathlib import Path

from repcam.bundle.clips import Entry, read_takes
from repcam.service.setup import Setup
from repcam.web.teaching.jobs import Bout

_ID = re.compile(r" #([0-9a-f]{12})\Z")


def take_name(bout: Bout) -> str:
    return f"{bout.activity}/{datetime.fromtimestamp(bout.at):%Y-%m-%d %H:%M:%S} #{bout.id}"


def label_of(take: Entry) -> str:
    return _ID.sub("", take.name).removeprefix(f"{take.activity}/")


def bundle_of(setup: Setup, zone: str) -> Path | None:
    bundles = (
        setup.config.bundle_of(one) for one in setup.config.zones if one.name == zone and zone in setup.models
    )
    return Path(bundle) if (bundle := next(bundles, None)) else None


def takes_of(setup: Setup, zone: str) -> list[Entry]:
    bundle = bundle_of(setup, zone)
    return _read(bundle, setup.models[zone].digest) if bundle else []


def taught(setup: Setup, zone: str) -> dict[str, Entry]:
    """By the bout's id. It is read from the bundle in use, so an undo or an upload cannot leave it wrong."""
    return {found[1]: take for take in takes_of(setup, zone) if (found := _ID.search(take.name))}


@functools.lru_cache(16)
def _read(bundle: Path, digest: str) -> list[Entry]:
    return read_takes(bundle)
