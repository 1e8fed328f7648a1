"""Stays connected to the broker, under a topic that no other device is using."""

import logging
import math
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from repcam.config.schema import Activities, Config, MqttConfig, ZoneConfig
from repcam.errors import RepcamError
from repcam.journal.journal import Journal
from repcam.sinks.mqtt.claim import Claim, TopicTakenError
from repcam.sinks.mqtt.connection import Connection, Will
from repcam.sinks.mqtt.home_assistant import discovery
from repcam.sinks.mqtt.refusals import Refusals
from repcam.sinks.mqtt.session import Session
from repcam.sinks.mqtt.tenure import Tenure
from repcam.sinks.sink import Sink, SinkStatus
from repcam.sinks.state import State
from repcam.system.backoff import Backoff
from repcam.system.device import Device

PATIENCE_S = 8.0
"""How long the end of a file waits for a broker that takes nothing."""
_FLUSH_S = 3.0
_OUT_S = 3.0  # a connection that is soon made again is no fault
_STATE_EVERY_S = 0.95  # unless a bout, a switch, an alarm or the health has changed

log = logging.getLogger(__name__)


class _Plan(NamedTuple):
    config: MqttConfig
    tenure: Tenure
    zones: Sequence[ZoneConfig]
    activities: Activities


def shared_topic(config: MqttConfig, device: Device) -> str:
    return (
        f"another repcam uses the topic {config.topic}, so this one publishes under "
        f"{config.topic}-{device.name}; give each an mqtt.topic of its own, or reload if that one is gone"
    )


class MqttSink(Sink):
    """Its methods only leave work for the thread, which alone touches the network."""

    def __init__(self, journal: Journal, device: Device, *, config_in_use: bool = False) -> None:
        """`config_in_use` says that a camera has been watched with this config, so a file must keep away."""
        self._journal, self._device = journal, device
        self._config_in_use = config_in_use
        self._state: bytes | None = None
        self._delivered_state: bytes | None = None
        self._state_due = -math.inf
        self._outline: object = None
        self._trouble = "the broker does not answer"
        self._outage, self._out_since = "", math.inf  # the last, in words
        self._aside: str | None = None
        self._progress_at = time.monotonic()
        self._closing, self._backoff = False, Backoff()
        self._bell, self._ear = socket.socketpair()
        self._bell.setblocking(False)
        self._ear.setblocking(False)
        self._cursor = journal.cursor("mqtt", self._ring, lasting=True, cycles=True)
        self._thread = threading.Thread(target=self._stay_connected, name="mqtt", daemon=True)

    def configure(self, config: Config, activities: Activities) -> None:
        """Waiting events go to the new broker, so correcting a password loses none."""
        assert config.mqtt
        self._refusals = Refusals(config.mqtt)
        topic, is_reload = config.mqtt.topic, self._thread.ident is not None
        is_same = is_reload and self._plan.tenure.topic == topic
        tenure = self._plan.tenure if is_same else Tenure(self._journal, self._device, topic)
        if is_reload:
            tenure.ask_again()  # the other device may have been given another topic
        self._plan: _Plan = _Plan(config.mqtt, tenure, config.zones, activities)
        if is_reload:
            self._wake()
        else:
            self._thread.start()

    def show(self, state: State) -> None:
        now, health = time.monotonic(), state.health
        if self._outage in health.faults:  # this state arrives only once that is over
            faults = tuple(fault for fault in health.faults if fault != self._outage)
            health = replace(health, ok=health.camera == "ok" and not faults, faults=faults)
            state = replace(state, health=health)
        bouts = [
            (name, zone.running and zone.activity, zone.last_count, zone.alarms, zone.active, zone.motion)
            for name, zone in state.zones.items()
        ]
        outline = (bouts, state.seq, state.watching, health.ok, health.camera)
        if outline != self._outline or now >= self._state_due:
            self._outline, self._state_due = outline, now + _STATE_EVERY_S
            if (payload := msgspec.json.encode(state)) != self._state:
                self._state = payload
                self._ring()

    def status(self) -> SinkStatus:
        is_out = time.monotonic() - self._out_since > _OUT_S
        fault = self._refusals.fault or (self._outage if is_out else self._aside)
        if not self._is_behind:
            self._progress_at = time.monotonic()
        return SinkStatus(self._is_behind and time.monotonic() - self._progress_at < PATIENCE_S, fault)

    def close(self) -> None:
        self._closing = True
        self._wake()
        self._thread.join(_FLUSH_S)
        if self._device.live:
            if self._cursor.place < self._journal.position:
                log.warning("some events have not reached the broker; they wait in the journal")
        elif self._is_behind or self._cursor.overrun:
            raise RepcamError(f"not all was delivered: {self._refusals.fault or self._trouble}")

    @property
    def _is_behind(self) -> bool:
        return self._cursor.place < self._journal.position or self._delivered_state != self._state

    def _wake(self) -> None:
        self._backoff.skip_wait()
        self._ring()

    def _ring(self) -> None:
        with suppress(OSError):  # if full, it has been rung already; if closed, no one listens
            self._bell.send(b"!")

    def _stay_connected(self) -> None:
        with self._bell, self._ear:
            for _ in self._backoff.attempts():
                last_try = self._closing
                try:
                    if self._connect():
                        return
                    self._backoff.skip_wait()
                except Exception as error:  # whatever it was, a new connection is the cure
                    self._trouble, self._outage = str(error), f"{error}; events are held until it is back"
                    if self._out_since == math.inf:
                        self._out_since = time.monotonic()
                        log.warning("%s", self._outage, exc_info=_is_bug(error))
                    if last_try:
                        return

    def _connect(self) -> bool:
        """Serves one connection. True on closing, and False if the settings or the topic have changed."""
        plan, device = self._plan, self._device
        asked, config = plan.config, self._settings(plan)
        retain = device.live or config == asked
        connection = Connection(config, device.run, Will(f"{config.topic}/availability", "offline", retain))
        try:
            log.info("connected to broker %s:%d", *config.address)
            self._out_since = math.inf
            self._aside = shared_topic(asked, device) if device.live and config != asked else None
            if config != asked:
                replay = (
                    f"{asked.topic} may be a camera's topic, so this file's messages go to {config.topic}"
                )
                log.warning("%s", self._aside or replay)
            claim = self._claim(connection, plan.tenure) if config == asked else None
            session = Session(connection, config, self._cursor, retain=retain)
            closed = self._serve(connection, session, claim, config)
            session.say_goodbye()
            connection.leave()
            return closed
        except TopicTakenError:
            plan.tenure.leave()
            connection.leave()  # without a goodbye, which would speak for the other device
            return False
        finally:
            connection.drop()

    def _settings(self, plan: _Plan) -> MqttConfig:
        asked = plan.config
        if self._device.live:
            return (
                replace(asked, topic=f"{asked.topic}-{self._device.name}") if plan.tenure.has_left else asked
            )
        is_taken = self._config_in_use or plan.tenure.has_left
        return replace(asked, topic=f"{asked.topic}/replay", discovery=False) if is_taken else asked

    def _claim(self, connection: Connection, tenure: Tenure) -> Claim:
        claim = Claim(connection, tenure.topic, self._device, tenure.held_s)
        last = claim.take(self._refusals)
        if last and last.device == self._device.name and self._device.live:
            self._journal.skip_past(last.seq)  # the card may have been restored, or have been read-only
        tenure.hold()
        return claim

    def _serve(
        self, connection: Connection, session: Session, claim: Claim | None, config: MqttConfig
    ) -> bool:
        planned, entities = None, {}
        while self._settings(plan := self._plan) == config:
            closing = self._closing  # read first, so that what was sent before `close` is seen below
            if plan is not planned:
                planned = plan
                entities = discovery(config, plan.activities, plan.zones) if config.discovery else {}
            progress = self._cursor.place
            session.publish(self._state, entities, self._refusals)
            self._delivered_state = session.delivered_state
            if self._cursor.place != progress:
                self._progress_at = time.monotonic()
            if claim and (closing or self._cursor.place != progress):  # a commit is due then anyway
                plan.tenure.hold()
            self._trouble = "the broker does not answer"
            if closing and session.is_idle:
                return True
            connection.turn(1.0, self._ear)
            with suppress(BlockingIOError):
                self._ear.recv(4096)
            while connection.received:
                message = connection.received.popleft()
                (claim if claim and message.topic == claim.topic else session).hear(message)
        return False


def _is_bug(error: Exception) -> bool:
    return not isinstance(error, RepcamError | OSError)
