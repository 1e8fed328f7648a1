"""`repcam report`"""

import gc
import os
import sys
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import click

from repcam.commands import options
from repcam.commands import videos as each
from repcam.errors import InputError
from repcam.reports.listings import Listing
from repcam.system.files import check_destination, replacing

if TYPE_CHECKING:
    from repcam.config.schema import Config
    from repcam.reports.query import Query
    from repcam.reports.report import Report


@click.command()
@options.installed_config
@click.option("--source", metavar="VIDEO", help="Report on this recording, not on the journal.")
@options.bundle
@click.option("--began", metavar="TIME", help="When the recording began.  [default: what it states]")
@click.option(
    "--since",
    metavar="TIME",
    help="2026-01-05, '2026-01-05 06:00', today, yesterday, 12h or 7d; 'this shift' or 'last shift'.",
)
@click.option("--until", metavar="TIME", help="A time in the same forms. A day alone means its first moment.")
@click.option("--by", type=click.Choice(["hour", "shift", "day", "job"]), help="[default: one period]")
@click.option(
    "--list",
    "listing",
    type=click.Choice(get_args(Listing)),
    help="A row for each of these, in place of the sums.",
)
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object for each zone and period.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV for a spreadsheet.")
@click.option("--decimal-comma", is_flag=True, help="With --csv: 4,05 for 4.05, and ; between cells.")
@click.option("--html", type=click.Path(path_type=Path), metavar="FILE", help="Write a page with charts.")
def report(
    config: Path | None,
    source: str | None,
    bundle: Path | None,
    began: str | None,
    since: str | None,
    until: str | None,
    by: str | None,
    listing: Listing | None,
    as_json: bool,
    as_csv: bool,
    decimal_comma: bool,
    html: Path | None,
) -> None:
    """Report what each zone made, and when it stood.

    It reads the journal, and is safe beside the running service. With --source, or a config whose source
    is a file, it watches that recording as `run` would, but switches and publishes nothing.
    """
    if as_json and as_csv:
        raise InputError("give one of --json and --csv")
    if decimal_comma and not as_csv:
        raise InputError("--decimal-comma needs --csv")
    if html:
        check_destination(html, ".html", ".htm")

    from repcam.reports import formats, terminal
    from repcam.reports.query import parse_query

    made = _make(config, source, bundle, began, parse_query(since, until, by))
    gc.freeze()  # or each of a long report's many lines has the collector walk all that is loaded
    if html:
        from repcam.reports.page import render

        with replacing(html) as draft:
            draft.write_text(render(made), encoding="utf-8", errors="backslashreplace")
    if as_json:
        _print(formats.json_lines(made, listing))
    elif as_csv:
        _print(formats.csv_lines(made, listing, decimal_comma=decimal_comma))
    elif html and not listing:
        click.echo(html)
    else:
        lines = terminal.listing(made, listing) if listing else terminal.summary(made)
        batches = iter(lambda: list(islice(lines, 1000)), [])
        _print("\n".join([*batch, ""]).encode(sys.stdout.encoding, "replace") for batch in batches)
    for warning in made.warnings.values():
        each.warn(warning)


def _make(
    path: Path | None, source: str | None, bundle: Path | None, began: str | None, query: "Query"
) -> "Report":
    from repcam.config.load import load_config
    from repcam.reports.build import has_history, read_report
    from repcam.service.folders import service_state_folder
    from repcam.sources.address import parse_source

    config, folder = load_config(path), service_state_folder(path)
    if query.by == "shift" and not config.shifts:
        raise InputError("--by shift needs `shifts` in the config; add them, or use --by hour or day")
    if source is not None:
        if (video := parse_source(source, Path())).kind != "file":
            raise InputError("--source must be a video file; for a camera, `repcam run` keeps the history")
        return _watch(Path(video.address), path, config, bundle, began, query)
    if not path:
        raise InputError("give the --config that `repcam run` watches with, or a recording with --source")
    if os.path.isfile(path.parent / config.source):  # noqa: PTH113 (a URL may be too long for a path)
        return _watch(path.parent / config.source, path, config, bundle, began, query)
    if began or bundle:
        raise InputError("--began and --bundle are for a recording; give it with --source")
    if not has_history(folder):
        raise InputError(
            f"{folder}: has no journal yet; `repcam run` with this config and a camera keeps one"
        )
    gc.disable()  # a year's entries are many small objects, and none is garbage
    return read_report(folder, config, query)


def _watch(
    video: Path, path: Path | None, config: "Config", bundle: Path | None, began: str | None, query: "Query"
) -> "Report":
    from msgspec.structs import replace

    from repcam.journal.shifts import Calendar, day_around, local
    from repcam.reports.build import report_recording
    from repcam.reports.query import parse_time
    from repcam.reports.report import Recording
    from repcam.service.replay import record_facts
    from repcam.service.setup import Arguments, load_bundles
    from repcam.sources.dating import recorded_at
    from repcam.sources.file import read_video

    if query.shift:
        raise InputError(f"{video}: a recording has no '{query.shift} shift'; give a time, or --by shift")
    config, models = load_bundles(Arguments(path, bundle), config)
    stated, length_ms = recorded_at(video)
    start = parse_time("--began", began) or stated
    if not start and (query.since or query.until or query.by == "shift"):
        raise InputError(f"{video}: does not state when it began; give that with --began")
    if (
        config.shifts
        and query.by != "shift"
        and not (start and Calendar(config.shifts).shifts(start, start + length_ms))
    ):
        cause = f"began at {local(start):%a %H:%M}, outside them" if start else "does not state when it began"
        each.warn(f"the shifts are left out, since {video} {cause}; --began sets its time")
        config = replace(config, shifts=())
    recording = Recording(video.name, start or day_around(10**12)[0], bool(start))
    frames = read_video(video, colour=models.needs_colour, fps=config.camera.file_fps, warn=each.warn)
    if not (first := next(frames)).timed:
        each.warn(f"{video}: states no frame rate, so its times are a guess; set camera.file_fps")
    models.warm_up(config)
    facts = record_facts(chain([first], frames), config, models, recording.began)
    return report_recording(facts, recording, config, query)


def _print(pieces: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(pieces)
        sys.stdout.flush()
    except BrokenPipeError:  # `head` has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
