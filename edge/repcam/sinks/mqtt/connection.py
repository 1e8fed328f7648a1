"""One connection to an MQTT broker, driven by its caller's thread."""

import select
import socket
import ssl
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode

from repcam.config.schema import MqttConfig
from repcam.errors import InputError, RepcamError

KEEPALIVE_S = 10
_CONNECT_S = 5.0
_IN_FLIGHT = 10
# OpenSSL's numbers for the ways in which a certificate fails.
_OUT_OF_DATE, _OTHER_NAME = (9, 10), (62, 64)
_NO_RETAIN, _NO_QOS_1 = "Retain not supported", "QoS not supported"
_CURES = {
    _NO_RETAIN: "the state is a retained message, so allow those (in Mosquitto, `retain_available true`)",
    _NO_QOS_1: "without QoS 1 counts could be lost, so allow it (in Mosquitto, `max_qos 1`)",
}


class BrokerError(RepcamError):
    """The broker cannot be reached, or turns us away."""


class _NoMqtt5Error(BrokerError):
    """It may still speak 3.1.1."""


class Will(NamedTuple):
    topic: str
    payload: str
    retain: bool


@dataclass
class Receipt:
    """What became of a message."""

    topic: str
    answer: ReasonCode | None = None

    @property
    def taken(self) -> bool:
        return self.answer is not None and not self.answer.is_failure

    @property
    def refused(self) -> bool:
        return self.answer is not None and self.answer.is_failure


def tls_context(config: MqttConfig) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=config.ca_file)
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"mqtt.ca_file is {config.ca_file}: {cause}; give the CA's PEM file") from None
    # Python 3.13 demands extensions that a CA made by Mosquitto's guide lacks. Chain and name stay checked.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


class Connection:
    """Paho's own loops open a listening socket and queue without order, so `turn` stands in for them."""

    def __init__(self, config: MqttConfig, run: str, will: Will | None = None) -> None:
        """A second connection with the same `run`, of up to 17 letters and digits, ends the first."""
        self.received: deque[MQTTMessage] = deque()
        self._name = "broker {}:{}".format(*config.address)
        self._receipts: dict[int, Receipt] = {}
        self._verdict: ReasonCode | None = None
        self._window, self.most_qos = _IN_FLIGHT, 2
        # Only MQTT 5 tells of a refused message, but older brokers are still about.
        self._protocol = MQTTProtocolVersion.MQTTv5
        try:
            self._connect(config, run, will)
        except _NoMqtt5Error:
            self._protocol = MQTTProtocolVersion.MQTTv311
            self._connect(config, run, will)
        if self._window < _IN_FLIGHT:  # paho takes a limit only before it connects
            self.leave()
            self._connect(config, run, will)

    @property
    def tells_refusals(self) -> bool:
        return self._protocol == MQTTProtocolVersion.MQTTv5

    @property
    def link(self) -> socket.socket:
        if not isinstance(link := self._client.socket(), socket.socket):
            raise self._lost()
        return link

    def publish(self, topic: str, payload: bytes | str, *, retain: bool = False) -> Receipt:
        message = self._client.publish(topic, payload, qos=1, retain=retain)
        self._require(message.rc)
        return self._receipts.setdefault(message.mid, Receipt(topic))

    def subscribe(self, topic: str) -> Receipt:
        outcome, number = self._client.subscribe(topic)
        self._require(outcome)
        return self._receipts.setdefault(number or 0, Receipt(topic))

    def unsubscribe(self, topic: str) -> None:
        self._require(self._client.unsubscribe(topic)[0])

    def wait_for(self, receipt: Receipt) -> None:
        deadline = time.monotonic() + _CONNECT_S
        while receipt.answer is None:
            if time.monotonic() > deadline:
                raise BrokerError(f"{self._name} does not answer")
            self.turn(0.2)

    def turn(self, timeout_s: float, wake: socket.socket | None = None) -> None:
        """Waits for the network or for `wake`, and does the reading, writing and pinging that is due."""
        client, link = self._client, self.link
        decrypted = isinstance(link, ssl.SSLSocket) and link.pending()
        readers, writers = [link, wake] if wake else [link], [link] if client.want_write() else []
        readable, writable, _ = select.select(readers, writers, [], 0 if decrypted else timeout_s)
        if decrypted or link in readable:
            self._require(client.loop_read())
        if writable:
            self._require(client.loop_write())
        self._require(client.loop_misc())

    def leave(self) -> None:
        """Says goodbye, so that the broker does not send the will."""
        self._client.disconnect()
        self.drop()

    def drop(self) -> None:
        if link := self._client.socket():
            with suppress(OSError):
                link.close()
        client = self._client  # its callbacks refer back to this object
        client.on_connect = client.on_message = client.on_publish = client.on_subscribe = None

    def _connect(self, config: MqttConfig, run: str, will: Will | None) -> None:
        self._verdict = None
        self._client = client = Client(
            CallbackAPIVersion.VERSION2, f"repcam{run}", protocol=self._protocol, reconnect_on_failure=False
        )
        client.connect_timeout, client.max_inflight_messages = _CONNECT_S, self._window
        client.on_connect = lambda _client, _data, _flags, verdict, terms: self._welcomed(verdict, terms)
        client.on_message = lambda _client, _data, message: self.received.append(message)
        client.on_publish = lambda _client, _data, number, answer, _: self._answered(number, answer)
        client.on_subscribe = lambda _client, _data, number, answers, _: self._answered(number, answers[0])
        client.username_pw_set(config.username, config.password)
        if config.tls:
            client.tls_set_context(tls_context(config))
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=will.retain)
        try:
            self._reach(config)
            deadline = time.monotonic() + _CONNECT_S
            while self._verdict is None and time.monotonic() < deadline:
                self.turn(0.5)
            if self._verdict is None or self._verdict.is_failure:
                raise self._lost()
        except BaseException:
            self.drop()
            raise

    def _reach(self, config: MqttConfig) -> None:
        try:
            self._client.connect(*config.address, keepalive=KEEPALIVE_S)
        except ssl.SSLCertVerificationError as error:
            cure = "set mqtt.ca_file to the CA that signed its certificate"
            if error.verify_code in _OTHER_NAME:
                cure = "set mqtt.host to the name in its certificate"
            elif error.verify_code in _OUT_OF_DATE:
                cure = "check this device's clock, and the certificate's dates"
            raise BrokerError(f"{self._name} is not trusted ({error.verify_message}); {cure}") from None
        except OSError as error:
            raise BrokerError(
                f"{self._name} cannot be reached ({error.strerror or error}); "
                "check that it runs, and mqtt.host, mqtt.port and mqtt.tls"
            ) from None

    def _welcomed(self, verdict: ReasonCode, terms: object) -> None:
        self._verdict, self._window = verdict, min(self._window, getattr(terms, "ReceiveMaximum", _IN_FLIGHT))
        self.most_qos = getattr(terms, "MaximumQoS", 2)
        # A broker says so itself only to a client whose will needs them.
        if not self.most_qos or not getattr(terms, "RetainAvailable", True):
            self._verdict = ReasonCode(PacketTypes.CONNACK, _NO_RETAIN if self.most_qos else _NO_QOS_1)

    def _answered(self, number: int, answer: ReasonCode) -> None:
        if receipt := self._receipts.pop(number, None):
            receipt.answer = answer

    def _require(self, outcome: MQTTErrorCode) -> None:
        if outcome != MQTTErrorCode.MQTT_ERR_SUCCESS:
            raise self._lost()

    def _lost(self) -> BrokerError:
        if self._verdict is None or self._verdict == "Unsupported protocol version":
            return _NoMqtt5Error(f"{self._name} does not answer in MQTT; check mqtt.port and mqtt.tls")
        if self._verdict.is_failure:
            cure = _CURES.get(str(self._verdict), "check mqtt.username and password")
            return BrokerError(f"{self._name} refuses us ({self._verdict}); {cure}")
        return BrokerError(f"{self._name} was lost")
