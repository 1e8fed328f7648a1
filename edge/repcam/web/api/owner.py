"""Asks for the owner's password again, for what a phone that was left logged in must not do."""

from urllib.parse import unquote

from bottle import request

from repcam.web.access.password import Password
from repcam.web.refusal import RefusalError


def confirm_owner(password: Password) -> None:
    attempt = unquote(request.headers.raw("X-Password", ""))
    try:
        role = password.check(attempt, request.environ["REMOTE_ADDR"])
    except RefusalError as error:  # with 401 the page would log out
        raise RefusalError(str(error), 403 if error.status == 401 else error.status) from None
    if role != "owner":
        raise RefusalError("That is not the owner's password.", 403)
