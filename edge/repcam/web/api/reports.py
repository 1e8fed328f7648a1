"""A report as a page, a CSV file, or JSON for an MES."""

import re
import socket
import threading
from pathlib import Path
from typing import get_args

from bottle import Bottle, request, response

from repcam.reports.listings import Listing
from repcam.service import folders
from repcam.service.host import Host
from repcam.web.api import MES, READERS
from repcam.web.child import BUSY, Child
from repcam.web.refusal import RefusalError

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
_LISTS = [one for one in get_args(Listing) if one != "cycles"]  # those would be too many for one answer
_IN_PLAIN_WORDS = {
    "needs `shifts`": "There are no shifts yet. Add them under Outputs.",
    "no shift is under way": "No shift is under way. Choose “Last shift”.",
}


class Reports:
    def __init__(self, host: Host, config: Path) -> None:
        self._job = {"folder": str(folders.state_folder(host.arguments.config)), "config": str(config)}
        self._lock = threading.Lock()

    def route(self, app: Bottle) -> None:
        app.get("/api/report.html", callback=self._page, roles=READERS)
        app.get("/api/report.csv", callback=self._csv, roles=READERS)
        app.get("/api/v1/report", callback=self._json, roles=MES)

    def _page(self) -> bytes:
        response.set_header("Content-Security-Policy", _POLICY)
        return self._report(form="html")

    def _csv(self) -> bytes:
        data = self._report(form="csv", listing=(listing := _listing()))
        name = re.sub(
            r"[^\w.-]", "_", f"repcam-{socket.gethostname()}-{listing or 'report'}.csv", flags=re.ASCII
        )
        response.content_type = "text/csv; charset=utf-8"
        response.set_header("Content-Disposition", f'attachment; filename="{name}"')
        return data

    def _json(self) -> bytes:
        try:
            data = self._report(form="json", listing=_listing())
        except RefusalError as error:
            raise RefusalError(str(error), 503 if error.status == BUSY else error.status) from None
        response.content_type = "application/json"
        return data

    def _report(self, **form: object) -> bytes:
        query = [request.query.getunicode(key) or None for key in ("since", "until", "by")]
        try:
            with self._lock:
                return Child("repcam.web.reports").run(self._job | form | {"query": query}, bytes, wait=False)
        except RefusalError as error:
            plain = next((words for part, words in _IN_PLAIN_WORDS.items() if part in str(error)), None)
            raise RefusalError(plain or str(error), error.status) from None


def _listing() -> str | None:
    if (listing := request.query.list or None) not in (None, *_LISTS):
        raise RefusalError(f"`list` may be {', '.join(_LISTS)}.")
    return listing
