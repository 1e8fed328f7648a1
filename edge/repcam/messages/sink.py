"""Fills the tray, and has a child send what waits, to each receiver as often as its limit allows."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from repcam.config.plain import plain
from repcam.config.schema import Activities, Config, NotifyConfig
from repcam.errors import RepcamError
from repcam.events import Alarm, Event
from repcam.journal.history import clock
from repcam.journal.journal import Journal
from repcam.journal.shifts import Calendar
from repcam.messages import news
from repcam.messages.tray import Message, Tray
from repcam.sinks.sink import Sink, SinkStatus
from repcam.sinks.state import State
from repcam.system.child import Child

BURST, THEN_EVERY_S = 5, 300.0
"""So many messages may follow each other, and then one in so long. What comes meanwhile goes together."""
FIRST_RETRY_S, LONGEST_RETRY_S = 10.0, 300.0
_EVERY_S, _SEND_S, _CLOSE_S = 1.0, 120.0, 1.0
_MOST_SUMMARIES = 6  # in one message, since each is a report
_DELIVERY, _FAULT = "repcam.messages.delivery", "messages to "

log = logging.getLogger(__name__)


@dataclass
class _Channel:
    """The times are monotonic."""

    clear_at: float = 0.0
    retry_at: float = 0.0
    failures: int = 0
    fault: str | None = None


def send_test(receiver: NotifyConfig) -> None:
    """Returns once it is sent, or raises with the cause."""
    message = Message("alarms", clock.now(), "This is a test. Word from this device will reach you here.")
    try:
        cause = _send(Child(_DELIVERY, _SEND_S), {"url": receiver.url, "messages": [message]})
    except RepcamError as error:
        raise RepcamError(f"the test did not reach {receiver.name!r} ({error})") from None
    if cause:
        raise RepcamError(f"the test reached only some of {receiver.name!r} ({cause})")


def _send(child: Child, job: dict[str, object]) -> str | None:
    return child.ask(job, cast(type[str | None], str | None))


class MessageSink(Sink):
    def __init__(self, journal: Journal, folder: Path) -> None:
        self._journal, self._tray, self._folder = journal, Tray(journal), str(folder)
        self._receivers: Sequence[NotifyConfig] = ()
        self._faults, self._child = news.Faults(), Child(_DELIVERY, _SEND_S)
        self._channels: dict[NotifyConfig, _Channel] = defaultdict(_Channel)
        self._state: State | None = None
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_sending, name="messages", daemon=True)

    def configure(self, config: Config, activities: Activities) -> None:
        """What waits for a name goes to its new address, and the other way round."""
        names = {one.url: one.name for one in config.notify}
        gone = [one for one in self._receivers if one.name not in (new.name for new in config.notify)]
        self._receivers, self._calendar = config.notify, Calendar(config.shifts)
        self._settings = plain(Config(zones=config.zones, shifts=config.shifts, shop=config.shop))
        with self._tray.opened() as contents:
            contents.rename({one.name: names[one.url] for one in gone if one.url in names})
            contents.keep_for([one.name for one in config.notify])
        if not self._thread.ident:
            self._thread.start()

    def send(self, event: Event | Alarm) -> None:
        if isinstance(event, Alarm) and (message := news.of_alarm(event, clock.now())):
            with self._tray.opened() as contents:
                contents.add(message, self._receivers)

    def show(self, state: State) -> None:
        self._state = state

    def status(self) -> SinkStatus:
        faults = (channel.fault for one in self._receivers if (channel := self._channels.get(one)))
        return SinkStatus(fault=next(filter(None, faults), None))

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSE_S)
        self._child.kill()

    def _keep_sending(self) -> None:
        while not self._closing.wait(_EVERY_S):
            self._gather()
            for receiver in self._receivers:
                if not self._closing.is_set():
                    self._deliver(receiver, self._channels[receiver])

    def _gather(self) -> None:
        now, is_sure, state = clock.now(), clock.read_clock().is_set, self._state
        with self._tray.opened() as contents:
            messages = news.of_shifts(contents, self._calendar, now, is_sure=is_sure)
            if state and state.watching:
                faults = [fault for fault in state.health.faults if not fault.startswith(_FAULT)]
                changes = self._faults.follow(
                    contents.faults,
                    state.health.camera,
                    faults,
                    clock.since_boot(),
                    is_planned=self._calendar.at(now)[1],
                )
                messages += [Message("faults", now, text) for text in changes]
            for message in messages:
                contents.add(message, self._receivers)

    def _deliver(self, receiver: NotifyConfig, channel: _Channel) -> None:
        now = time.monotonic()
        if now < max(channel.retry_at, channel.clear_at - (BURST - 1) * THEN_EVERY_S):
            return
        with self._tray.opened() as contents:
            messages, dropped = contents.of(receiver.name), contents.dropped.get(receiver.name, 0)
        later = [one for one in messages if one.kind == "summaries"][_MOST_SUMMARIES:]
        if not (messages := [one for one in messages if one not in later]):
            return
        try:
            job = {"url": receiver.url, "messages": messages, "dropped": dropped, "folder": self._folder}
            if cause := _send(self._child, job | {"settings": self._settings}):
                log.warning("a message has reached only some of %r (%s)", receiver.name, cause)
        except (RepcamError, OSError) as error:
            channel.retry_at = time.monotonic() + min(
                FIRST_RETRY_S * 2 ** min(channel.failures, 9), LONGEST_RETRY_S
            )
            channel.failures += 1
            if channel.failures > 1:  # one may be a hiccup
                channel.fault = (
                    f"{_FAULT}{receiver.name!r} cannot be sent ({error}); they wait until they can"
                )
            if channel.failures == 2:
                log.warning("%s", channel.fault)
        else:
            self._channels[receiver] = _Channel(max(channel.clear_at, now) + THEN_EVERY_S)
            with self._tray.opened() as contents:
                contents.remove(receiver.name, messages, dropped)
            self._journal.flush()  # or a kill would have it sent again
