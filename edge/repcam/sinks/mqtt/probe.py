"""Finds out what a broker would do with this device's messages, while no subscriber hears a thing.

A broker checks its ACL on the first step of a QoS 2 publish, and Mosquitto passes the message on only after
the second, which never comes here. Some brokers pass it on at once, so the first try is on a topic that no
one reads, and the real topics are tried only if that try stays unheard.
"""

import struct

from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.reasoncodes import ReasonCode

from repcam.config.schema import MqttConfig
from repcam.sinks.mqtt.claim import read_state
from repcam.sinks.mqtt.connection import BrokerError, Connection
from repcam.sinks.mqtt.home_assistant import discovery_filter
from repcam.sinks.mqtt.refusals import refusal
from repcam.sinks.mqtt.sink import shared_topic
from repcam.system.device import Device

_ANSWER_S, _ECHO_S = 5.0, 0.5
_PUBLISH_QOS_2, _PUBREC = 0x34, 0x50


def probe(config: MqttConfig, device: Device) -> str:
    """What was found, in words. Raises `BrokerError` for a fault."""
    found = "connected to {}:{}{}".format(*config.address, " with TLS" if config.tls else "")
    connection = Connection(config, device.run)
    try:
        _check_topic_is_free(connection, config, device)
        if not connection.tells_refusals:
            return f"{found}; it speaks only MQTT 3.1.1, which does not tell if its ACL refuses a message"
        if connection.most_qos < 2:
            return f"{found}; it allows only QoS 1, which will do, but its ACL cannot be tried unheard"
    finally:
        connection.leave()

    scratch = f"{config.topic}/check"
    answer, is_held_back = _try_unheard(config, device, scratch)
    answers = {scratch: answer}
    if is_held_back:
        topics = [f"{config.topic}/{name}" for name in ("event", "state", "availability")]
        if config.discovery:
            topics.append(discovery_filter(config).replace("+", "sensor", 1).replace("+", "check"))
        answers = {topic: _offer(config, device, topic) for topic in topics}
    for topic, answer in answers.items():
        if answer.is_failure:
            raise BrokerError(refusal(config, topic, answer))
    return f"{found}, and may publish under {config.topic}"


def _check_topic_is_free(connection: Connection, config: MqttConfig, device: Device) -> None:
    state, availability = f"{config.topic}/state", f"{config.topic}/availability"
    aside = f"{config.topic}-{device.name}/availability"
    # The last answer follows all that is retained.
    for topic in (state, availability, aside, f"{config.topic}/check"):
        connection.wait_for(connection.subscribe(topic))
    retained = {message.topic: message.payload for message in connection.received}
    last = read_state(retained.get(state, b""))
    is_another = last and last.live and last.device not in ("", device.name)
    if b"online" in (retained.get(aside), retained.get(availability) if is_another else None):
        raise BrokerError(shared_topic(config, device))


def _try_unheard(config: MqttConfig, device: Device, topic: str) -> tuple[ReasonCode, bool]:
    """The broker's answer, and whether it held the message back."""
    listener = Connection(config, f"{device.run}l")
    try:
        listener.wait_for(subscription := listener.subscribe(topic))
        answer = _offer(config, device, topic)
        listener.turn(_ECHO_S)
        return answer, subscription.taken and not listener.received
    finally:
        listener.leave()


def _offer(config: MqttConfig, device: Device, topic: str) -> ReasonCode:
    """The broker's answer to an empty message. By hand, since paho would take the second step itself."""
    name = topic.encode()
    body = struct.pack(f"!H{len(name)}sHB", len(name), name, 1, 0)  # topic, packet number, no properties
    size = bytes([len(body)] if len(body) < 128 else [len(body) % 128 + 128, len(body) // 128])
    connection = Connection(config, device.run)
    try:
        connection.link.settimeout(_ANSWER_S)
        connection.link.sendall(bytes([_PUBLISH_QOS_2]) + size + body)
        answer = connection.link.recv(4096)
    finally:
        connection.leave()
    if not answer or answer[0] != _PUBREC:  # some brokers hang up on a refusal, and some have no QoS 2
        raise BrokerError(refusal(config, topic, "it hung up on a trial with QoS 2"))
    reason = answer[3 + (2 if answer[1] >= 128 else 1) :][:1] if answer[1] > 2 else b"\0"
    return ReasonCode(PacketTypes.PUBREC, identifier=reason[0])
