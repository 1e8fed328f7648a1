"""Tries each part that the daemon will need, without switching a pin or publishing a message."""

import errno
import os
import socketserver
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from repcam.admin import boot_lines as boot_file
from repcam.admin.client import has_helper
from repcam.config.load import INSTALLED, load_config
from repcam.config.schema import Config, MqttConfig, NotifyConfig, PinConfig, WebConfig
from repcam.errors import InputError, RepcamError
from repcam.service import folders
from repcam.service.borrow import HeldByServiceError, borrow_frames
from repcam.service.setup import Arguments, find_source, load_bundles
from repcam.sinks.gpio import boot_levels, interfaces
from repcam.sinks.gpio import lines as gpio_lines
from repcam.sinks.polled import Address, Server, cannot_listen
from repcam.sources.visibility import blindness
from repcam.system.device import identify

_WATCH_S = 2.0  # long enough for automatic exposure to settle
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


class Finding(NamedTuple):
    part: str
    text: str
    exit_status: int = 0

    def raise_if_fault(self) -> None:
        if self.exit_status:
            raise InputError(f"{self.part}: {self.text}")


def check_all(
    arguments: Arguments, check_page: Callable[[WebConfig, Path | None], str], *, send_test: bool = False
) -> Iterator[Finding]:
    try:
        config = load_config(arguments.config)
    except InputError as error:
        yield Finding("config", str(error), error.exit_status)
        return
    zones = ", ".join(zone.name for zone in config.zones)
    yield Finding("config", f"{arguments.config or 'none given, so the defaults'}; zones: {zones}")
    yield attempt("bundle", partial(_bundle, arguments, config))
    if arguments.config and arguments.config.absolute() == INSTALLED and os.geteuid() == 0:
        tls = (config.web.certificate_file, config.web.key_file) if config.web else ()
        for path in (str(INSTALLED), *config.bundles, config.mqtt.ca_file if config.mqtt else None, *tls):
            if path and Path(path).exists():
                yield attempt("access", partial(_service_access, Path(path)))
    yield attempt("camera", partial(check_camera, arguments, config))
    yield from check_pins(config.gpio)
    if config.mqtt:
        yield attempt("mqtt", partial(check_broker, config.mqtt, arguments.config))
    for key, address in (("prometheus", config.prometheus), ("modbus", config.modbus)):
        if address:
            yield attempt(key, partial(_port, key, address))
    if config.web:
        yield attempt("web", partial(check_page, config.web, arguments.config))
    for receiver in config.notify:
        untried = f"{receiver.name!r} is not tried without --send-test"
        yield attempt("notify", partial(_send_test, receiver)) if send_test else Finding("notify", untried)
    if config.shifts:
        yield Finding("shifts", f"go by this clock: {datetime.now().astimezone():%a %H:%M %Z}")


def check_changes(old: Config, new: Config, path: Path) -> None:
    """Raises for the first fault in the pins or the broker, if they differ from the old ones."""
    check_changed_pins(old, new)
    if new.mqtt and new.mqtt != old.mqtt:
        attempt("mqtt", partial(check_broker, new.mqtt, path)).raise_if_fault()


def check_changed_pins(old: Config, new: Config) -> None:
    """Where there is a helper, a pin's boot level is no fault, since the helper writes it."""
    if new.gpio != old.gpio:
        for finding in check_pins(new.gpio, at_boot=not has_helper()):
            finding.raise_if_fault()


def attempt(part: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(part, check())
    except (RepcamError, OSError) as error:
        text = str(error).removeprefix(f"{part}: ")
        return Finding(part, text, getattr(error, "exit_status", RepcamError.exit_status))


def _bundle(arguments: Arguments, config: Config) -> str:
    config, models = load_bundles(arguments, config)
    used = {config.bundle_of(zone): models[zone.name] for zone in config.zones if zone.name in models}
    texts = (f"{path}: {', '.join(model.classes)}" for path, model in used.items())
    return "; ".join(texts) or "none in use, so any repeating motion counts"


def _service_access(path: Path) -> str:
    """Root, who runs this check, can read files that the service cannot."""
    if path.resolve().parts[1] in ("home", "root", "tmp"):
        raise InputError(f"{path} is in a folder hidden from the service; move it to {INSTALLED.parent}")
    if subprocess.run(["runuser", "-u", "repcam", "--", "test", "-r", path], check=False).returncode:
        raise InputError(f"the service may not read {path}; run `sudo chmod a+r` on it")
    return f"the service can read {path}"


def check_camera(arguments: Arguments, config: Config) -> str:
    source = find_source(arguments, config)
    try:
        with closing(borrow_frames(source, config.camera, colour=False)) as frames:
            for intervals, frame in enumerate(frames):  # noqa: B007
                t, (height, width), blind = frame.t, frame.luma.shape, blindness(frame)
                if t >= _WATCH_S:
                    break
    except HeldByServiceError:
        return "held by the running service, so not tried; `systemctl status repcam` shows its health"
    if blind:
        raise RepcamError(
            f"{source} is {blind}; uncover the lens, light the scene, and try `repcam snapshot`"
        )
    return f"{source}: {width}x{height} at {intervals / t if t else 0:.0f} frames a second"


def check_pins(pins: Sequence[PinConfig], *, at_boot: bool = True) -> Iterator[Finding]:
    found: dict[gpio_lines.Line, PinConfig] = {}
    for pin in pins:
        yield (finding := attempt(f"pin {pin.pin}", partial(_pin, pin, found)))
        # A BCM number has a boot level even if its chip cannot be reached now.
        known = not finding.exit_status or (
            pin.bcm is not None and finding.exit_status != InputError.exit_status
        )
        if at_boot and known and boot_file.BOOT_CONFIG.exists() and gpio_lines.bcm_number(pin) is not None:
            yield attempt(f"pin {pin.pin}", partial(_boot_level, pin, boot_file.BOOT_CONFIG))


def _pin(pin: PinConfig, found: dict[gpio_lines.Line, PinConfig]) -> str:
    boot_config = boot_file.BOOT_CONFIG
    if (
        boot_config.exists()
        and (bcm := gpio_lines.bcm_number(pin)) is not None
        and (owner := interfaces.owner(bcm, boot_config, pi_5=gpio_lines.is_pi_5()))
    ):
        raise InputError(
            f"`{owner}` in {boot_config} takes it, and can switch it on; "
            "choose another pin, or remove that line and reboot"
        )
    line = gpio_lines.find_line(pin.pin)
    if (twin := found.setdefault(line, pin)) is not pin:
        raise InputError(f"is the same line as pin {twin.pin}; keep one")
    holder = gpio_lines.holder(line)
    if holder not in (None, gpio_lines.CONSUMER):
        raise RepcamError(f"held by {holder}; free it or choose another pin")
    return f"{line.chip} line {line.offset}, {'held by a running repcam' if holder else 'free'}"


def _boot_level(pin: PinConfig, boot_config: Path) -> str:
    if not boot_levels.boots_off(pin, boot_config):
        raise InputError(
            f"would be on while the Pi boots; run `sudo repcam boot-lines --write`, "
            f"or end {boot_config} with the lines `[all]` and `{boot_levels.boot_lines([pin])[0]}`"
        )
    if pin.active_low:
        return "off while the Pi boots, but active_low can be on while it is halted; see docs/wire.md"
    return "off while the Pi boots"


def _send_test(receiver: NotifyConfig) -> str:
    from repcam.messages.sink import send_test

    send_test(receiver)
    return f"a test has gone to {receiver.name!r}"


def _port(key: str, address: Address) -> str:
    if not is_free(key, address):
        return (
            f"port {address.port} is in use; if not by the running service, `systemctl status repcam` says so"
        )
    readers = "this device only" if address.host in _LOOPBACK else "anyone who can reach it, with no password"
    return f"{address.host}:{address.port} is free, and will answer {readers}"


def is_free(key: str, address: Address) -> bool:
    """Raises unless it is, or the service may be what holds it."""
    try:
        Server(address, socketserver.BaseRequestHandler).server_close()
    except OSError as error:
        if error.errno != errno.EADDRINUSE or not folders.SERVICE_RUNTIME.exists():
            raise RepcamError(cannot_listen(key, address, error)) from None
        return False
    return True


def check_broker(config: MqttConfig, config_path: Path | None) -> str:
    from repcam.sinks.mqtt.probe import probe

    return probe(config, identify(folders.service_state_folder(config_path), live=True))
