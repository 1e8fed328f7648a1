"""One connection to an MQTT broker, driven by its caller's thread."""

import select
import socket
import ssl
import time
from collections import deque
from contextlib import suppress

from paho.mqtt.client import Client, MQTTMessage, MQTTMessageInfo
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.reasoncodes import ReasonCode

from repcam.config.schema import MqttConfig
from repcam.errors import InputError, RepcamError

KEEPALIVE_S = 10
_CONNECT_S = 5.0


class BrokerError(RepcamError):
    """The broker cannot be reached, or turns us away."""


def tls_context(config: MqttConfig) -> ssl.SSLContext | None:
    try:
        return ssl.create_default_context(cafile=config.ca_file) if config.tls else None
    except OSError as error:
        cause = "it holds no certificate" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"mqtt.ca_file is {config.ca_file}: {cause}; give the CA's PEM file") from None


class Connection:
    """Paho's own loops open a listening socket and queue without order, so `turn` stands in for them."""

    def __init__(self, config: MqttConfig, client_id: str, will: tuple[str, str] | None = None) -> None:
        self.received: deque[MQTTMessage] = deque()
        self._name = "broker {}:{}".format(*config.address)
        self._verdict: ReasonCode | None = None
        self._client = client = Client(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        client.connect_timeout = _CONNECT_S
        client.on_connect = lambda _client, _data, _flags, verdict, _more: setattr(self, "_verdict", verdict)
        client.on_message = lambda _client, _data, message: self.received.append(message)
        client.username_pw_set(config.username, config.password)
        if config.tls:
            client.tls_set_context(tls_context(config))
        if will:
            client.will_set(*will, qos=1, retain=True)
        try:
            self._connect(config)
        except BaseException:
            self.drop()
            raise

    def publish(self, topic: str, payload: bytes | str, *, retain: bool = False) -> MQTTMessageInfo:
        message = self._client.publish(topic, payload, qos=1, retain=retain)
        self._require(message.rc)
        return message

    def subscribe(self, topic: str) -> None:
        self._require(self._client.subscribe(topic)[0])

    def turn(self, timeout_s: float, wake: socket.socket | None = None) -> None:
        """Waits for the network or for `wake`, and does the reading, writing and pinging that is due."""
        client = self._client
        link = client.socket()
        if not isinstance(link, socket.socket):
            raise self._lost()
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
        self._client.on_connect = self._client.on_message = None  # they refer back to this object

    def _connect(self, config: MqttConfig) -> None:
        try:
            self._client.connect(*config.address, keepalive=KEEPALIVE_S)
        except ssl.SSLCertVerificationError as error:
            raise BrokerError(
                f"{self._name} is not trusted ({error.verify_message}); "
                "set mqtt.ca_file, and mqtt.host to the name in its certificate"
            ) from None
        except OSError as error:
            raise BrokerError(
                f"{self._name} cannot be reached ({error.strerror or error}); "
                "check that it runs, and mqtt.host, mqtt.port and mqtt.tls"
            ) from None
        deadline = time.monotonic() + _CONNECT_S
        while self._verdict is None and time.monotonic() < deadline:
            self.turn(0.5)
        if self._verdict is None or self._verdict.is_failure:
            raise self._lost()

    def _require(self, outcome: MQTTErrorCode) -> None:
        if outcome != MQTTErrorCode.MQTT_ERR_SUCCESS:
            raise self._lost()

    def _lost(self) -> BrokerError:
        if self._verdict is None:
            return BrokerError(f"{self._name} does not answer in MQTT; check mqtt.port and mqtt.tls")
        if self._verdict.is_failure:
            return BrokerError(f"{self._name} refuses us ({self._verdict}); check mqtt.username and password")
        return BrokerError(f"{self._name} was lost")
