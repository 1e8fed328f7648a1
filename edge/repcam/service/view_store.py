"""Keeps the camera's bearings on the disk. docs/reference/files.md gives the format."""

import io
import logging
import os
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from repcam.config.schema import Config
from repcam.rect import Rect
from repcam.service.template_files import camera_digest
from repcam.sources.address import Source
from repcam.system.files import write_private
from repcam.view.mount import Bearings
from repcam.view.pose import Pose
from repcam.view.registration import SHAPE

NAME = "view.npz"
_ACCEPT = "view.accept"
_SOON_S, _REFINED_S, _CLOSE_S = 2.0, 3600.0, 3.0

log = logging.getLogger(__name__)


class _Index(msgspec.Struct):
    camera: str
    looks: int
    pose: Pose
    is_moved: bool
    areas: list[Rect]
    hidden: list[Rect] = []


def ask_to_accept(state: Path, zone: str = "") -> None:
    """Leaves word for the daemon, whether it runs or not: for one hidden zone, or else for the whole view."""
    write_private(state / _ACCEPT, zone.encode())


def camera_of(source: Source, config: Config) -> str:
    """Another camera, or one whose picture is turned in the config, has a view of its own."""
    return f"{camera_digest(source)} {config.camera.rotate}"


def read_bearings(state: Path, camera: str) -> Bearings:
    if not os.path.exists(path := state / NAME):  # noqa: PTH110  # also in a folder that may not be opened
        return Bearings()
    try:
        with np.load(path, allow_pickle=False) as arrays:
            index = msgspec.json.decode(arrays["index"].tobytes(), type=_Index)
            signature = (arrays["signature"].astype(np.int8) / np.float32(127)).reshape(2, *SHAPE)
    except Exception:  # a damaged zip or array can fail in any way
        log.warning("%s: cannot be read, so the present view is taken to be the right one", path)
        return Bearings()
    kept = Bearings(signature, index.looks, index.pose, index.is_moved, index.areas, index.hidden)
    return kept if index.camera == camera else Bearings()


class ViewStore:
    """No frame waits for it, and a disk that fails stops no count."""

    def __init__(self, state: Path, camera: str) -> None:
        self.camera, self._state, self._disk = camera, state, ThreadPoolExecutor(1, "view")
        self._round: Future[str | None] | None = None
        self._marks: object = None
        self._looks, self._saved_at = 0, -_REFINED_S

    def load(self) -> Bearings:
        bearings = read_bearings(self._state, self.camera)
        self._marks, self._looks = self._marks_of(bearings), bearings.looks
        return bearings

    def keep(self, bearings: Bearings) -> str | None:
        """Begins to save what has changed. Returns the `zone` of any word that `ask_to_accept` has left."""
        if self._round and not self._round.done():
            return None
        asked, waited_s = self._round.result() if self._round else None, time.monotonic() - self._saved_at
        is_due = self._marks_of(bearings) != self._marks and waited_s > _SOON_S
        self._round = self._begin(
            bearings, is_due or (bearings.looks != self._looks and waited_s > _REFINED_S)
        )
        return asked

    def close(self, bearings: Bearings) -> None:
        is_due = (self._marks_of(bearings), bearings.looks) != (self._marks, self._looks)
        if is_due:
            wait([self._disk.submit(self._write, bearings, self.camera)], _CLOSE_S)
        self._disk.shutdown(wait=False)

    def _marks_of(self, kept: Bearings) -> object:
        """A young signature is saved each time that its looks have grown fourfold."""
        age = min(kept.looks.bit_length() // 2, 4)
        return self.camera, age, kept.pose, kept.is_moved, tuple(kept.areas), tuple(kept.hidden)

    def _begin(self, bearings: Bearings, is_due: bool) -> Future[str | None]:
        if is_due:
            self._marks, self._looks = self._marks_of(bearings), bearings.looks
            self._saved_at = time.monotonic()
            self._disk.submit(
                self._write, replace(bearings, signature=bearings.signature.copy()), self.camera
            )
        return self._disk.submit(self._asked)

    def _asked(self) -> str | None:
        with suppress(OSError):
            zone = (path := self._state / _ACCEPT).read_text("utf-8", "replace")
            path.unlink()
            return zone
        return None

    def _write(self, kept: Bearings, camera: str) -> None:
        areas = list(kept.areas), list(kept.hidden)
        index = msgspec.json.encode(_Index(camera, kept.looks, kept.pose, kept.is_moved, *areas))
        signature = np.rint(127 * kept.signature).astype(np.int8)
        np.savez(file := io.BytesIO(), index=np.frombuffer(index, np.uint8), signature=signature)
        try:
            if kept.areas:
                write_private(self._state / NAME, file.getvalue())
            else:
                (self._state / NAME).unlink(missing_ok=True)
        except OSError:  # the journal tells of a disk that fails
            self._marks = None
