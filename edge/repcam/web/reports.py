"""`repcam report` for the page. It runs in a child, since a year's report would hold up the frames."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, json

from repcam.config.load import load_config
from repcam.reports import formats, page
from repcam.reports.build import read_report
from repcam.reports.listings import Listing
from repcam.reports.query import parse_query


class Job(Struct, frozen=True):
    folder: str
    config: str
    query: tuple[str | None, str | None, str | None]
    form: Literal["html", "csv", "json"]
    listing: Listing | None = None


def work(job: Job) -> bytes:
    report = read_report(Path(job.folder), load_config(Path(job.config)), parse_query(*job.query))
    if job.form == "json":
        rows = b"".join(formats.json_lines(report, job.listing)).rstrip(b"\n").replace(b"\n", b",")
        return b'{"rows":[%s],"warnings":%s}' % (rows, json.encode(list(report.warnings.values())))
    return (
        b"".join(formats.csv_lines(report, job.listing))
        if job.form == "csv"
        else page.render(report).encode()
    )
