"""Answers an HTTP camera's challenge, once. Cameras lock an address out after a few wrong passwords."""

import base64
import re
import urllib.request
from email.message import Message
from http.client import HTTPResponse

_NEXT_CHALLENGE = re.compile(r",\s*(?=(?:Digest|Basic)\s+\w+=)", re.IGNORECASE)
_MD5 = re.compile(r'Digest\s(?!.*\balgorithm="?(?!"?MD5"?\s*(,|$)))', re.IGNORECASE)


class UnknownLoginError(Exception):
    """The camera offers no way of logging in that we have."""


class Login(urllib.request.HTTPDigestAuthHandler):
    """urllib's own would read only the first challenge, and try a wrong password six times."""

    def __init__(self, origin: str, user: str, password: str) -> None:
        passwords = urllib.request.HTTPPasswordMgrWithDefaultRealm()
        passwords.add_password(None, origin, user, password)
        super().__init__(passwords)
        self._basic = f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}"

    def http_error_401(  # type: ignore[override]
        self, request: urllib.request.Request, reply: HTTPResponse, code: int, text: str, headers: Message
    ) -> HTTPResponse | None:
        if request.has_header(self.auth_header):
            return None
        lines = headers.get_all("WWW-Authenticate", [])
        challenges = [one.strip() for line in lines for one in _NEXT_CHALLENGE.split(line)]
        # Digest comes first, as it keeps the password off the network.
        if digest := next(filter(_MD5.match, challenges), None):
            return self.retry_http_digest_auth(request, re.sub('(?i)="?md5"?', "=MD5", digest))
        if any(one.lower().startswith("basic") for one in challenges):
            request.add_unredirected_header(self.auth_header, self._basic)
            return self.parent.open(request, timeout=request.timeout)
        if challenges:
            raise UnknownLoginError
        return None
