"""Writes one message of all that waits for a receiver, and hands it to apprise. It runs in a child."""

import logging
import re
import socket
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import apprise
from msgspec import Struct

from repcam.config.load import load_config
from repcam.errors import RepcamError
from repcam.journal.shifts import local
from repcam.messages.summary import summary
from repcam.messages.tray import Message
from repcam.reports.build import read_report
from repcam.reports.query import Query

_TITLE = 100


class Job(Struct, frozen=True):
    url: str
    messages: list[Message]
    dropped: int = 0
    folder: str = ""
    config: str = ""


def work(job: Job) -> None:
    """Raises with the cause, which never shows the address."""
    more = f", and {len(job.messages) - 1} more" * (len(job.messages) > 1)
    title = f"repcam {socket.gethostname()}: {_headline(job.messages[-1])[:_TITLE]}{more}"
    body = "\n".join(_lines(job)).strip()
    with apprise.LogCapture(level=logging.WARNING, fmt="%(message)s") as warnings:
        # A zone's name may look like one of its :emojis:, and its logo would be fetched from the internet.
        sender = apprise.Apprise(
            asset=apprise.AppriseAsset(interpret_emojis=False, image_url_mask="", image_url_logo="")
        )
        if sender.add(job.url):
            for service in sender:
                service.overflow_mode = apprise.OverflowMode.SPLIT
            if sender.notify(body, title, body_format=apprise.NotifyFormat.TEXT):
                return
        cause = next(iter(warnings.getvalue().splitlines()), "it was turned away")
    raise RepcamError(
        _without(job.url, cause) if len(sender) else "its address is not in a form that apprise knows"
    )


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
            config = load_config(Path(job.config))
            yield from summary(read_report(Path(job.folder), config, Query(message.since, message.at)))
        except RepcamError as error:  # the alarms must not wait behind it
            yield f"Its summary cannot be made: {error}"
        yield ""


def _without(url: str, text: str) -> str:
    """Any word of an address may be its secret: a password, a token, or the name of a topic."""
    rest = url.partition("://")[2]
    secrets = {word.lower() for word in re.findall(r"\w+", f"{rest} {unquote(rest)}")}
    return re.sub(r"\w+", lambda word: "…" if word[0].lower() in secrets else word[0], text)[:200].rstrip(".")
