"""What a broker's ACL has denied. It outlasts a connection, since some brokers hang up as they refuse."""

import logging
import math
import time
from typing import Literal

from repcam.config.schema import MqttConfig
from repcam.sinks.mqtt.connection import Connection, Receipt

RETRY_S = 10.0

Kind = Literal["event", "cycle", "alarm", "state", "availability", "claim", "discovery"]
# No total depends on these. They hold nothing up, and are tried again only after a reload.
_OPTIONAL = ("cycle", "alarm", "claim", "discovery")

log = logging.getLogger(__name__)


def refusal(config: MqttConfig, topic: str, cause: object) -> str:
    cure = f"let this user read and write {topic.rpartition('/')[0]}/# in its ACL"
    if topic.endswith("/config"):
        cure = f"allow {config.discovery_prefix}/# in its ACL, or set mqtt.discovery to false"
    return "broker {}:{} refuses messages to {} ({}); {}".format(*config.address, topic, cause, cure)


class Refusals:
    def __init__(self, config: MqttConfig) -> None:
        self._config = config
        self._refused: dict[Kind, tuple[str, float]] = {}  # in words, and when to try again
        self._taken: set[Kind] = set()

    @property
    def fault(self) -> str | None:
        return next((text for kind, (text, _) in list(self._refused.items()) if kind not in _OPTIONAL), None)

    def allows(self, kind: Kind) -> bool:
        return kind not in self._refused or time.monotonic() >= self._refused[kind][1]

    def publish(
        self, connection: Connection, kind: Kind, topic: str, payload: bytes, *, retain: bool = False
    ) -> Receipt:
        """The first of its kind goes alone, so that its answer is heard and no later message passes it."""
        receipt = connection.publish(topic, payload, retain=retain)
        if kind not in self._taken:
            try:
                connection.wait_for(receipt)
            finally:
                self.note(kind, receipt)
        return receipt

    def note(self, kind: Kind, receipt: Receipt) -> None:
        if receipt.taken:
            self._taken.add(kind)
            self._refused.pop(kind, None)
        elif receipt.refused:
            text = refusal(self._config, receipt.topic, receipt.answer)
            if kind not in self._refused:
                log.error("%s", text)
            self._taken.discard(kind)
            self._refused[kind] = text, math.inf if kind in _OPTIONAL else time.monotonic() + RETRY_S
