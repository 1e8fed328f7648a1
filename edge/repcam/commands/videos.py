"""Answers for a list of videos, a line each, so that one bad file costs only its own."""

import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from repcam.errors import InputError
from repcam.events import REPEATING

Fields = dict[str, str | float | bool | dict[str, int] | None]

argument = click.argument(
    "videos", metavar="VIDEO...", nargs=-1, required=True, type=click.Path(readable=False)
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each video.")
fps = click.option(
    "--fps",
    type=click.FloatRange(1, 1000),
    metavar="RATE",
    help="The frame rate of videos that state none, such as raw MJPEG.",
)


def warn(message: str) -> None:
    click.echo(f"repcam: {message}", err=True)


def cadence(path: Path, cadence_hz: float | None, timed: bool) -> float | None:
    """None, with the reason on standard error, if the video's speed is unknown."""
    if not timed:
        warn(f"{path}: states no frame rate, so the cadence is unknown; give the rate with --fps")
    return cadence_hz if timed else None


def check_annotation(annotate: Path, videos: Sequence[str]) -> None:
    from repcam.media.annotation import check_writable

    check_writable(annotate)
    if len(videos) > 1:
        raise InputError(f"{annotate}: can show one video, and {len(videos)} were given; give one")
    if annotate.resolve() == Path(videos[0]).resolve():
        raise InputError(f"{annotate}: is the video to read; give --annotate another name")


def answer_each(videos: Sequence[str], answer: Callable[[Path], Iterable[Fields]], as_json: bool) -> None:
    """Exits with the status for wrong input if any video could not be read."""
    failed = False
    for video in videos:
        try:
            for line in answer(Path(video)):
                fields = {key: round(v, 3) if isinstance(v, float) else v for key, v in line.items()}
                click.echo(
                    json.dumps({"file": video, **fields})
                    if as_json
                    else f"{shown(video)}: {_in_words(fields)}"
                )
        except InputError as error:
            failed = True
            warn(str(error))
    if failed:
        raise SystemExit(InputError.exit_status)


def shown(name: str) -> str:
    """A file's name may hold a line break or a terminal's control codes."""
    return name if name.isprintable() else repr(name)


def _in_words(fields: Fields) -> str:
    words = f"{'about ' if fields['estimated'] else ''}{fields['count']} cycle{'s' * (fields['count'] != 1)}"
    if fields["cadence_hz"]:
        words += f" at {fields['cadence_hz']:.2f} Hz"
    if "activity" in fields:
        words = f"{fields['activity']} (confidence {fields['confidence']:.2f}), {words}"
    if isinstance(totals := fields.get("totals"), dict) and totals.keys() - {REPEATING}:
        words += f" ({', '.join(f'{shown(name)} {cycles}' for name, cycles in totals.items())})"
    return f"{shown(str(fields['zone']))}: {words}" if "zone" in fields else words
