"""Keeps two devices off one topic.

Before it publishes, each says on TOPIC/claim that it wants the topic, and listens for a moment. Whoever
hears a weaker claim answers with its own, and whoever hears a stronger one gives way. Nothing is retained,
so a device that is gone holds no topic, and the one that replaces it keeps its entities.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from paho.mqtt.client import MQTTMessage

from repcam.sinks.mqtt.connection import Connection
from repcam.sinks.mqtt.refusals import Refusals
from repcam.system.device import REPLAY, Device

LISTEN_S = 1.0
_MARGIN_S = 1.0  # for the time that a claim is on its way

log = logging.getLogger(__name__)


class TopicTakenError(Exception):
    """Another device has the topic."""


class _Bid(msgspec.Struct):
    live: bool
    held_s: float
    holding: bool
    run: str
    device: str

    def beats(self, other: "_Bid") -> bool:
        if self.live != other.live:
            return self.live
        if abs(self.held_s - other.held_s) > _MARGIN_S:
            return self.held_s > other.held_s
        return (self.holding, self.run) > (other.holding, other.run)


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
    def __init__(
        self, connection: Connection, topic: str, device: Device, held_s: Callable[[], float]
    ) -> None:
        """`held_s` tells how long this device has had the topic, in all its runs. The longer time wins."""
        self._held_s, self.is_heard = held_s, False
        self.topic, self._state_topic = f"{topic}/claim", f"{topic}/state"
        self._connection, self._bid = connection, _Bid(device.live, 0.0, False, device.run, device.name)

    @property
    def _encoded(self) -> bytes:
        self._bid.held_s = self._held_s()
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
                    raise TopicTakenError
            connection.turn(left_s)
        connection.unsubscribe(self._state_topic)
        if not self.is_heard:
            if refusals.allows("claim") and not self._bid.live:
                raise TopicTakenError  # for all that a file can tell, a camera has it
            log.warning(
                "the broker does not pass on %s, so a second device on this topic would go unnoticed; "
                "let this user read and write it in the ACL",
                self.topic,
            )
        self._bid.holding = True
        return last

    def hear(self, message: MQTTMessage) -> None:
        """Raises `TopicTakenError`."""
        try:
            rival = msgspec.json.decode(message.payload, type=_Bid)
        except msgspec.DecodeError:
            return
        if rival.run == self._bid.run or message.retain:
            self.is_heard |= not message.retain
            return
        answer = self._encoded
        if rival.beats(self._bid):
            raise TopicTakenError
        self._connection.publish(self.topic, answer)
