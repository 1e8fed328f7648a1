"""Keeps two devices off one topic.

Before it publishes, each says on TOPIC/claim that it wants the topic, and listens for a moment. Whoever
hears a weaker claim answers with its own, and whoever hears a stronger one gives way. Nothing is retained,
so a device that is gone holds no topic, and the one that replaces it keeps its entities.
"""

import time
from contextlib import suppress

import msgspec
from paho.mqtt.client import MQTTMessage

from repcam.sinks.mqtt.connection import Connection
from repcam.sinks.mqtt.refusals import Refusals
from repcam.system.device import REPLAY, Device

LISTEN_S = 1.0


class TopicTakenError(Exception):
    """Its argument names the device that has the topic."""


class _Bid(msgspec.Struct, order=True):
    """The fields are in the order in which they decide."""

    live: bool
    senior: bool
    holding: bool
    run: str
    device: str


class LastState(msgspec.Struct):
    """Of the retained state. Release 0.1.0 named no device."""

    device: str = ""
    seq: int = 0

    @property
    def live(self) -> bool:
        return not self.device.endswith(REPLAY)


def read_state(payload: bytes | bytearray) -> LastState | None:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(payload, type=LastState)
    return None


class Claim:
    def __init__(self, connection: Connection, topic: str, device: Device, *, senior: bool) -> None:
        """A `senior` device has had the topic in an earlier run, so a clone of its card cannot take it."""
        self.topic, self._state_topic = f"{topic}/claim", f"{topic}/state"
        self._connection, self._bid = connection, _Bid(device.live, senior, False, device.run, device.name)

    @property
    def _encoded(self) -> bytes:
        return msgspec.json.encode(self._bid)

    def take(self, refusals: Refusals) -> LastState | None:
        """Raises `TopicTakenError`. Returns what was last retained, by this device or another."""
        connection, last = self._connection, None
        connection.subscribe(self.topic)
        connection.subscribe(self._state_topic)
        if refusals.allows("claim"):
            connection.wait_for(refusals.publish(connection, "claim", self.topic, self._encoded))
        deadline = time.monotonic() + LISTEN_S
        while (left_s := deadline - time.monotonic()) > 0:
            while connection.received:
                message = connection.received.popleft()
                if message.topic == self.topic:
                    self.hear(message)
                elif (last := read_state(message.payload)) and last.live and not self._bid.live:
                    raise TopicTakenError(last.device)
            connection.turn(left_s)
        connection.unsubscribe(self._state_topic)
        self._bid.holding = True
        return last

    def hear(self, message: MQTTMessage) -> None:
        """Raises `TopicTakenError`."""
        try:
            rival = msgspec.json.decode(message.payload, type=_Bid)
        except msgspec.DecodeError:
            return
        if rival.run == self._bid.run or message.retain:
            return
        if rival > self._bid:
            raise TopicTakenError(rival.device)
        self._connection.publish(self.topic, self._encoded)
