"""Publishes events, the state and discovery, and holds events back while the broker is away."""

import logging
import socket
import threading
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from paho.mqtt.client import MQTTMessageInfo

from repcam.config.schema import MqttConfig
from repcam.errors import RepcamError
from repcam.sinks.mqtt.connection import BrokerError, Connection
from repcam.sinks.mqtt.home_assistant import discovery, discovery_filter, identifier

MAX_HELD_EVENTS = 10_000
_IN_FLIGHT = 10
_FIRST_RETRY_S, _LAST_RETRY_S = 0.5, 10.0
_FLUSH_S = 3.0

log = logging.getLogger(__name__)


class _Plan(NamedTuple):
    config: MqttConfig
    entities: dict[str, bytes]


class Mqtt:
    """Its methods only leave work for the thread, which alone touches the network."""

    def __init__(self, config: MqttConfig, zones: Sequence[str], activities: Sequence[str]) -> None:
        self._held: deque[bytes] = deque(maxlen=MAX_HELD_EVENTS)
        self._sent: deque[tuple[bytes, MQTTMessageInfo]] = deque()  # and not yet acknowledged
        self._state: bytes | None = None
        self._closing = False
        self._retry_now = threading.Event()
        self._bell, self._ear = socket.socketpair()
        self._bell.setblocking(False)
        self._ear.setblocking(False)
        self.configure(config, zones, activities)
        self._thread = threading.Thread(target=self._stay_connected, name="mqtt", daemon=True)
        self._thread.start()

    def configure(self, config: MqttConfig, zones: Sequence[str], activities: Sequence[str]) -> None:
        """Held events go to the new broker, so correcting a password loses none."""
        self._plan = _Plan(config, discovery(config, zones, activities) if config.discovery else {})
        self._retry_now.set()
        self._ring()

    def send_event(self, line: bytes) -> None:
        if len(self._held) == MAX_HELD_EVENTS:
            log.warning("%d events wait for the broker; dropping the oldest", MAX_HELD_EVENTS)
        self._held.append(line)
        self._ring()

    def send_state(self, state: bytes) -> None:
        if state != self._state:
            self._state = state
            self._ring()

    def close(self, *, wait: bool = True) -> None:
        self._closing = True
        self._retry_now.set()
        self._ring()
        if not wait:
            return
        self._thread.join(_FLUSH_S)
        if undelivered := len(self._held) + len(self._sent):
            log.warning("stopped with %d events not delivered to the broker", undelivered)

    def _ring(self) -> None:
        with suppress(OSError):  # if full, it has been rung already; if closed, no one listens
            self._bell.send(b"!")

    def _stay_connected(self) -> None:
        reported, wait_s, last_try = False, _FIRST_RETRY_S, False
        with self._bell, self._ear:
            while not last_try:
                last_try, config = self._closing, self._plan.config
                self._retry_now.clear()
                try:
                    will = f"{config.topic}/availability", "offline"
                    # With a fixed id the broker ends our dead connection now, not later with a false will.
                    connection = Connection(config, f"repcam-{identifier(config.topic)}", will)
                    log.info("connected to broker %s:%d", *config.address)
                    reported, connected_at = False, time.monotonic()
                    try:
                        self._serve(connection, config)
                    finally:
                        connection.drop()
                        if time.monotonic() - connected_at > _LAST_RETRY_S:
                            wait_s = _FIRST_RETRY_S
                    last_try = self._closing
                except Exception as error:  # whatever it was, a new connection is the cure
                    if not reported:
                        log.warning("%s; events are held until it is back", error, exc_info=_is_bug(error))
                    reported = True
                    if not self._closing:
                        self._retry_now.wait(wait_s)
                    wait_s = min(2 * wait_s, _LAST_RETRY_S)

    def _serve(self, connection: Connection, config: MqttConfig) -> None:
        """Returns on closing, or when the settings have changed."""
        availability, birth = f"{config.topic}/availability", f"{config.discovery_prefix}/status"
        if config.discovery:
            connection.subscribe(birth)
            connection.subscribe(discovery_filter(config))
        for index, (line, _) in enumerate(list(self._sent)):
            self._sent[index] = line, connection.publish(f"{config.topic}/event", line)
        entities: dict[str, bytes] = {}
        announced, state, state_receipt, online = False, None, None, False

        while (plan := self._plan).config == config:
            closing = self._closing  # read first, so that what was sent before `close` is seen below
            # One state at a time: a slow broker gets the newest, not a queue of old ones.
            if self._state not in (None, state) and (not state_receipt or state_receipt.is_published()):
                state = self._state
                state_receipt = connection.publish(f"{config.topic}/state", state or b"", retain=True)
            if state and not online:
                connection.publish(availability, "online", retain=True)
                online = True
            if plan.entities != entities or not announced:
                for topic, payload in (dict.fromkeys(entities, b"") | plan.entities).items():
                    connection.publish(topic, payload, retain=True)
                entities, announced = plan.entities, True
            self._send_held(connection, f"{config.topic}/event")
            if closing and not self._sent and state == self._state:
                break
            connection.turn(1.0, self._ear)
            with suppress(BlockingIOError):
                self._ear.recv(4096)
            while connection.received:
                message = connection.received.popleft()
                if message.topic != birth:
                    if message.payload and message.retain and message.topic not in entities:
                        connection.publish(message.topic, b"", retain=True)  # left by an earlier config
                elif message.payload == b"online" and not message.retain:
                    announced, state = False, None

        farewell, deadline = (
            connection.publish(availability, "offline", retain=True),
            time.monotonic() + _FLUSH_S,
        )
        while not farewell.is_published():
            if time.monotonic() > deadline:
                raise BrokerError("the broker does not answer")
            connection.turn(0.2)
        connection.leave()

    def _send_held(self, connection: Connection, topic: str) -> None:
        while self._sent and self._sent[0][1].is_published():
            self._sent.popleft()
        while self._held and len(self._sent) < _IN_FLIGHT:
            line = self._held.popleft()
            self._sent.append((line, MQTTMessageInfo(0)))  # kept, should publishing fail
            self._sent[-1] = line, connection.publish(topic, line)


def _is_bug(error: Exception) -> bool:
    return not isinstance(error, RepcamError | OSError)
