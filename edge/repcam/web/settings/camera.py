"""The choice of camera, as the page may see and change it. A network camera's address is a secret."""

import re
from pathlib import Path
from typing import Any

from msgspec import Struct

from repcam.sources.address import parse_source
from repcam.web.refusal import RefusalError
from repcam.web.settings.config_text import Settings, checked

USB_CAMERAS = Path("/dev/v4l/by-id")  # these names outlast a reboot, and no codec of a Pi is among them
_DEVICE = re.compile(r"picamera|/dev/video[0-9]+|/dev/v4l/by-(id|path)/[^/]+")
_NETWORK = re.compile(r"(?i)(rtsp|http)s?://.*")


class CameraForm(Struct, forbid_unknown_fields=True):
    source: str | None = None
    """None keeps the one that is stored."""
    focus_m: float | None = None
    certificate_sha256: str | None = None


def shown(settings: Settings) -> dict[str, Any]:
    source, camera = settings.get("source", "picamera"), settings.get("camera", {})
    found = {
        str(path): path.name.removeprefix("usb-").removesuffix("-video-index0").replace("_", " ")
        for path in sorted(USB_CAMERAS.glob("*-video-index0"))
    }
    return {"source": source if _DEVICE.fullmatch(source) else None, "usb": found} | {
        key: camera.get(key) for key in ("focus_m", "certificate_sha256")
    }


def submitted(settings: Settings, form: CameraForm) -> Settings:
    changed = dict(settings)
    if form.source is not None:
        if not (_DEVICE.fullmatch(source := form.source.strip()) or _NETWORK.fullmatch(source)):
            raise RefusalError("A camera's address begins with rtsp://, rtsps://, http:// or https://.")
        parse_source(source, Path())
        if source != settings.get("source", "picamera"):
            changed["source"] = source
    typed = {"focus_m": form.focus_m, "certificate_sha256": form.certificate_sha256}
    camera = {key: value for key, value in (changed.get("camera", {}) | typed).items() if value is not None}
    return checked(
        {key: value for key, value in (changed | {"camera": camera or None}).items() if value is not None}
    )
