"""Writes one message of all that waits for a receiver, and hands it to apprise. It runs in a child."""

import logging
import re
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import apprise
from msgspec import Struct, convert, field

from repcam.config.schema import Config
from repcam.errors import RepcamError
from repcam.journal.shifts import local
from repcam.messages.summary import summary
from repcam.messages.tray import Message
from repcam.reports.build import read_report
from repcam.reports.query import Query

_TITLE, _ANSWER_S = 100, 20.0


class Job(Struct, frozen=True):
    url: str
    messages: list[Message]
    dropped: int = 0
    folder: str = ""
    settings: dict[str, Any] = field(default_factory=dict)
    """Those that a summary needs, as the daemon has them. The file may be half edited."""


def work(job: Job) -> str | None:
    """Raises with the cause if no one has got it. Returns the cause if only some of the address's have."""
    more = f", and {len(job.messages) - 1} more" * (len(job.messages) > 1)
    title = f"repcam {socket.gethostname()}: {_headline(job.messages[-1])[:_TITLE]}{more}"
    body = "\n".join(_lines(job)).strip()
    # A zone's name may look like one of its :emojis:, and its logo would be fetched from the internet.
    asset = apprise.AppriseAsset(
        app_id="repcam", interpret_emojis=False, image_url_mask="", image_url_logo=""
    )
    with apprise.LogCapture(level=logging.DEBUG, fmt="%(levelname)s %(message)s") as log:
        if not (sender := apprise.Apprise(asset=asset)).add(job.url):
            raise RepcamError("its address is not in a form that apprise knows; the manual shows them")
        outcomes = [
            bool(sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT))
            for _ in _each_target(sender)
        ]
        if all(outcomes):
            return None
        causes = re.findall(r"(?m)^DEBUG Socket Exception: (.*)", log.getvalue())
        causes += re.findall(r"(?m)^WARNING (.*)", log.getvalue())
    cause = _without(job.url, next(iter(causes), "it was turned away"))
    if any(outcomes):
        return cause
    raise RepcamError(cause)


def _each_target(sender: apprise.Apprise) -> Iterator[None]:
    """One at a time, or a mailbox that is gone would have all the others get each message for ever."""
    (service,) = sender
    service.overflow_mode = apprise.OverflowMode.SPLIT
    service.socket_read_timeout = max(service.socket_read_timeout, _ANSWER_S)
    key = "topics" if hasattr(service, "topics") else "targets"
    for target in list(getattr(service, key, ())) or [None]:
        if target:
            setattr(service, key, [target])
        yield


def _headline(message: Message) -> str:
    return f"{message.text}, {local(message.since):%a %Y-%m-%d}" if message.since else message.text


def _lines(job: Job) -> Iterator[str]:
    if job.dropped:
        yield f"{job.dropped} older messages were dropped while none could be sent. Reports have every alarm."
    for message in job.messages:
        if not message.since:
            yield f"{local(message.at):%a %H:%M} {message.text}"
            continue
        yield from ["", f"{_headline(message)}, {local(message.since):%H:%M} to {local(message.at):%H:%M}"]
        try:
            config = convert(job.settings, Config)
            yield from summary(read_report(Path(job.folder), config, Query(message.since, message.at)))
        except RepcamError as error:  # the alarms must not wait behind it
            yield f"Its summary cannot be made: {error}"
        yield ""


def _without(url: str, text: str) -> str:
    """Any word of an address may be its secret: a password, a token, or the name of a topic."""
    rest = url.partition("://")[2]
    secrets = {word.lower() for word in re.findall(r"\w+", f"{rest} {unquote(rest)}")}
    hidden = re.sub(r"\w+", lambda word: "…" if word[0].lower() in secrets else word[0], text)
    return re.sub(r"…(\W*…)*", "…", hidden)[-200:].rstrip(".")
