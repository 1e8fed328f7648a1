"""Loads a bundle of any released format as a model of today's."""

from dataclasses import replace
from pathlib import Path

from repcam.bundle.model import digest_of, read_database, read_model
from repcam.bundle.read import FORMAT, open_bundle, read_manifest
from repcam.recognition.model import Model


def load_model(path: Path) -> Model:
    with open_bundle(path) as archive:
        if (manifest := read_manifest(archive)).format == FORMAT:
            return read_model(archive)
        from repcam.training.migrate import migrate  # it brings in all of training

        return replace(migrate(archive, manifest, read_database(archive)), digest=digest_of(archive))
