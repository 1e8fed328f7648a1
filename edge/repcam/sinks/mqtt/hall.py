"""Every repcam on the broker, from its retained state. It listens only while a wall is looking."""

import secrets
import threading
import time
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from repcam.config.schema import MqttConfig
from repcam.errors import RepcamError
from repcam.sinks.mqtt.connection import Connection
from repcam.system.device import REPLAY

MOST_DEVICES, DEEPEST = 64, 6
"""A filter cannot leave a topic's length open and fix its end, so there is one for each length."""
_STATE_BYTES, _TOPICS = 64 << 10, 5000
_LINGER_S, _RETRY_S = 30.0, 3.0


class _Shop(Struct):
    job: str | None = None
    changeover: bool = False
    oee: float | None = None
    good_parts: float = 0
    target_parts: float | None = None


class _Zone(Struct):
    """Only what a tile shows, and of that only what every release has, so that any release can be read."""

    activity: str
    running: bool
    today_parts: float = 0
    shift_parts: float | None = None
    cycle_s: float | None = None
    stopped_s: int = 0
    alarms: tuple[str, ...] = ()
    moving: bool = False
    hidden: bool = False
    shop: _Shop | None = None


class _Health(Struct):
    camera: str


class _State(Struct):
    zones: dict[str, _Zone]
    health: _Health
    device: str = ""
    host: str = ""
    watching: bool = True


class Hall:
    def __init__(self, config: MqttConfig) -> None:
        self.config, self._lock = config, threading.Lock()
        self._states: dict[str, _State] = {}
        self._online: set[str] = set()
        self._fault: str | None = None
        self._asked_at = 0.0
        self._thread: threading.Thread | None = None

    def read(self) -> dict[str, Any]:
        """By topic. While the broker is lost, every device counts as offline."""
        with self._lock:
            self._asked_at = time.monotonic()
            if not self._thread:
                self._thread = threading.Thread(target=self._keep_listening, name="hall", daemon=True)
                self._thread.start()
            devices = [
                {"topic": topic, "online": topic in self._online and state.watching}
                | msgspec.structs.asdict(state)
                for topic, state in sorted(self._states.items())
            ]
            return {"devices": devices, "fault": self._fault}

    def _keep_listening(self) -> None:
        while True:
            try:
                self._listen()
            except (RepcamError, OSError, ValueError) as error:
                with self._lock:
                    self._fault, self._online = str(error), set()
                time.sleep(_RETRY_S)
            with self._lock:
                if not self._is_wanted:
                    self._states, self._online, self._fault, self._thread = {}, set(), None, None
                    return

    @property
    def _is_wanted(self) -> bool:
        return time.monotonic() - self._asked_at < _LINGER_S

    def _listen(self) -> None:
        connection = Connection(self.config, secrets.token_hex(8))
        try:
            filters = [
                "+/" * depth + end for end in ("availability", "state") for depth in range(1, DEEPEST + 1)
            ]
            receipts = [connection.subscribe(one) for one in filters]
            connection.wait_for(receipts[-1])
            if all(one.refused for one in receipts):
                raise RepcamError("the broker does not let this device read the others' topics; see its ACL")
            self._fault = None
            while self._is_wanted:
                while connection.received:
                    message = connection.received.popleft()
                    topic, _, end = message.topic.rpartition("/")
                    with self._lock:
                        self._hear(topic, end, bytes(message.payload))
                connection.turn(1.0)
            connection.leave()
        finally:
            connection.drop()

    def _hear(self, topic: str, end: str, payload: bytes) -> None:
        if end == "availability":
            self._online.discard(topic)
            if payload == b"online" and len(self._online) < _TOPICS:
                self._online.add(topic)
        elif not payload:  # someone has cleared a device that is gone for good
            self._states.pop(topic, None)
        elif len(payload) <= _STATE_BYTES:
            with suppress(
                msgspec.DecodeError, ValueError, RecursionError
            ):  # other makers' devices have states too
                if (state := msgspec.json.decode(payload, type=_State)).device.endswith(REPLAY):
                    return
                if topic in self._states or len(self._states) < MOST_DEVICES:
                    self._states[topic] = state
                else:
                    self._fault = f"there are over {MOST_DEVICES} devices, and the rest are left out"
