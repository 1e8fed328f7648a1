"""What is published over one connection: events from the journal, and the messages that stand for now."""

from collections import deque
from collections.abc import Mapping

from paho.mqtt.client import MQTTMessage

from repcam.config.schema import MqttConfig
from repcam.journal.cursor import Cursor
from repcam.journal.entry import Entry
from repcam.sinks.mqtt.connection import Connection, Receipt
from repcam.sinks.mqtt.home_assistant import discovery_filter
from repcam.sinks.mqtt.refusals import Kind, Refusals

_EVENTS_IN_FLIGHT = 10


class Session:
    def __init__(self, connection: Connection, config: MqttConfig, cursor: Cursor, *, retain: bool) -> None:
        self._connection, self._cursor, self._retain = connection, cursor, retain
        self._topic = config.topic
        self._state, self._availability = f"{config.topic}/state", f"{config.topic}/availability"
        self._kinds: dict[str, Kind] = {self._state: "state", self._availability: "availability"}
        self._birth = f"{config.discovery_prefix}/status"
        self._events: deque[tuple[Entry, Receipt]] = deque()  # on their way
        self._standing: dict[str, tuple[bytes, Receipt]] = {}  # the last sent to each topic
        self._wanted: dict[str, bytes] = {}
        connection.subscribe(self._availability)
        if config.discovery:
            connection.subscribe(self._birth)
            connection.subscribe(discovery_filter(config))

    @property
    def is_idle(self) -> bool:
        """Whether the broker has answered all that can be sent now."""
        receipts = [receipt for _, receipt in (*self._events, *self._standing.values())]
        return all(receipt.answer is not None for receipt in receipts)

    @property
    def delivered_state(self) -> bytes | None:
        payload, receipt = self._standing.get(self._state, (None, None))
        return payload if receipt and receipt.taken else None

    def publish(self, state: bytes | None, entities: Mapping[str, bytes], refusals: Refusals) -> None:
        own = {self._state: state, self._availability: b"online"} if state else {}
        self._wanted = dict.fromkeys(self._wanted, b"") | own | dict(entities)
        for topic, payload in self._wanted.items():
            self._send_standing(topic, payload, refusals)
        self._send_events(refusals)

    def hear(self, message: MQTTMessage) -> None:
        if message.topic == self._availability:
            if message.payload == b"offline" and not message.retain:  # the late will of a dead connection
                self._standing.pop(self._availability, None)
        elif message.topic == self._birth:
            if message.payload == b"online" and not message.retain:
                self._standing = {t: sent for t, sent in self._standing.items() if t == self._availability}
        elif message.payload and message.retain and message.topic.endswith("/config"):
            self._wanted.setdefault(message.topic, b"")  # an entity that an earlier config left

    def say_goodbye(self) -> None:
        connection = self._connection
        connection.wait_for(connection.publish(self._availability, "offline", retain=self._retain))

    def _send_standing(self, topic: str, payload: bytes, refusals: Refusals) -> None:
        """One at a time on a topic: a slow broker gets the newest, not a queue of old ones."""
        kind = self._kinds.get(topic, "discovery")
        if topic in self._standing:
            sent, receipt = self._standing[topic]
            if receipt.refused:
                refusals.note(kind, self._standing.pop(topic)[1])
            elif sent == payload or not receipt.taken:
                return
        if refusals.allows(kind):
            receipt = refusals.publish(self._connection, kind, topic, payload, retain=self._retain)
            self._standing[topic] = payload, receipt

    def _send_events(self, refusals: Refusals) -> None:
        while True:
            self._note_answers(refusals)
            if len(self._events) >= _EVENTS_IN_FLIGHT or not refusals.allows("event"):
                return
            if not (entries := self._cursor.read(1, self._events[-1][0].position if self._events else 0)):
                return
            entry, kind = entries[0], entries[0].topic
            if refusals.allows(kind):
                receipt = refusals.publish(self._connection, kind, f"{self._topic}/{kind}", entry.line)
                self._events.append((entry, receipt))
            elif self._events:
                return
            else:
                self._cursor.place = entry.position

    def _note_answers(self, refusals: Refusals) -> None:
        while self._events and self._events[0][1].answer is not None:
            entry, receipt = self._events.popleft()
            refusals.note(entry.topic, receipt)
            if receipt.taken:
                self._cursor.place = entry.position
            else:
                self._events.clear()  # they stay in the journal, and go again from this one
