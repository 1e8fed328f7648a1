import socket

import pytest

from repcam.config.schema import WebConfig
from repcam.web.access import tls
from repcam.web.access.guards import check_request
from repcam.web.access.password import NEXT_TRY_S, TRIES, Password
from repcam.web.access.sessions import IDLE_DAYS, Sessions
from repcam.web.refusal import RefusalError

DAY_S = 86400


def status(call, *arguments):
    try:
        call(*arguments)
    except RefusalError as refusal:
        return refusal.status
    return 200


def test_a_password_is_stored_as_a_hash_and_typed_as_a_phone_types(tmp_path):
    password = Password(tmp_path)
    assert status(password.check, "", "a") == 401
    word = password.renew()
    assert word[:4] + "-" not in (tmp_path / "password").read_text()
    assert (tmp_path / "password").stat().st_mode & 0o077 == 0
    assert status(password.check, word.upper().replace("-", "\N{EN DASH}") + " ", "a") == 200
    assert status(password.check, word[:-1], "a") == 401


def test_wrong_tries_make_only_their_own_address_wait(tmp_path):
    now = [0.0]
    password = Password(tmp_path, lambda: now[0])
    word = password.renew()
    assert [status(password.check, "x", "a") for _ in range(TRIES + 1)] == [401] * TRIES + [429]
    assert (status(password.check, word, "a"), status(password.check, word, "b")) == (429, 200)
    now[0] += NEXT_TRY_S
    assert [status(password.check, "x", "a") for _ in range(2)] == [401, 429]


def test_a_session_outlasts_a_restart_but_not_idleness_a_logout_or_a_new_password(tmp_path):
    now, password = [0.0], Password(tmp_path)
    password.renew()
    first = Sessions(tmp_path, password, lambda: now[0])
    used, idle, ended = (first.begin() for _ in range(3))
    first.end(ended)
    assert used not in (tmp_path / "sessions.json").read_text()
    sessions = Sessions(tmp_path, password, lambda: now[0])
    assert [sessions.role(token) for token in (used, idle, ended, "")] == ["owner", "owner", None, None]
    for _ in range(2):
        now[0] += (IDLE_DAYS - 1) * DAY_S
        assert sessions.role(used)
    assert not sessions.role(idle)
    password.renew()
    assert not sessions.role(used)


def test_the_walls_password_gives_a_session_of_its_own_which_either_new_password_ends(tmp_path):
    password, sessions = Password(tmp_path), Sessions(tmp_path, Password(tmp_path))
    own = password.renew()
    assert status(password.check, "", "a") == 401
    assert [password.check(word, "a") for word in (own, password.renew("wall"))] == ["owner", "wall"]
    for role, left in ("wall", "owner"), ("owner", None):
        owner, wall = sessions.begin("owner"), sessions.begin("wall")
        assert (sessions.role(owner), sessions.role(wall)) == ("owner", "wall")
        password.renew(role)
        assert (sessions.role(owner), sessions.role(wall)) == (left, None)
    wall_word = password.renew("wall")
    password.renew()
    assert status(password.check, wall_word, "a") == 401


def test_wall_screens_do_not_push_the_owner_out(tmp_path):
    sessions = Sessions(tmp_path, Password(tmp_path))
    owner, first, *_, last = [sessions.begin(role) for role in ("owner", *["wall"] * 40)]
    assert [sessions.role(one) for one in (owner, first, last)] == ["owner", None, "wall"]


@pytest.mark.parametrize(
    ("method", "headers", "expected"),
    [
        ("GET", {"Host": "192.0.2.7:8080"}, 200),
        ("GET", {"Host": "[2001:db8::7]:8080"}, 200),
        ("GET", {"Host": "SHED.local.:8080"}, 200),
        ("GET", {"Host": "shed.example.org"}, 200),
        ("GET", {"Host": "shed.example.com:8080"}, 421),
        ("GET", {"Host": "192.0.2.7.example.com"}, 421),
        ("GET", {"Host": "["}, 421),
        ("GET", {}, 421),
        ("GET", {"Host": "shed", "Sec-Fetch-Site": "same-site"}, 403),
        ("POST", {"Host": "shed", "Origin": "http://shed", "Content-Type": "application/json"}, 200),
        ("POST", {"Host": "shed", "Origin": "http://shed:8123", "Content-Type": "application/json"}, 403),
        ("POST", {"Host": "shed", "Origin": "null", "Content-Type": "application/json"}, 403),
        ("POST", {"Host": "shed", "Content-Type": "text/plain; application/json"}, 415),
        ("POST", {"Host": "shed"}, 415),
    ],
)
def test_guards(method, headers, expected, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "shed")
    config = WebConfig(names=("shed.example.org",))
    assert status(check_request, method, "/api/state", headers, config) == expected


@pytest.mark.parametrize(
    ("settings", "has_tls"),
    [({}, True), ({"host": "192.168.1.5"}, True), ({"host": "127.0.0.1"}, False), ({"tls": False}, False)],
)
def test_tls_is_the_default_wherever_a_network_can_listen(settings, has_tls):
    assert WebConfig(**settings).has_tls == has_tls


def test_the_certificate_suits_apple_and_is_made_again_only_near_its_end(tmp_path, monkeypatch):
    first = tls.fingerprint(path := tls.own_certificate(tmp_path))
    assert tls.fingerprint(tls.own_certificate(tmp_path)) == first
    monkeypatch.setattr(tls, "_RENEWED_S", 825 * 86400)
    assert tls.own_certificate(tmp_path) == path and tls.fingerprint(path) != first
