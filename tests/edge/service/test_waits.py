"""What never answers is given up, with a plain message."""

import os

import pytest

from repcam.config.schema import WebConfig
from repcam.errors import RepcamError
from repcam.service import reload
from repcam.web.access import listener, tls


@pytest.fixture
def hung_programs(tmp_path, monkeypatch):
    for name in ("openssl", "hostname"):
        (tmp_path / name).write_text("#!/bin/sh\nexec sleep 60\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)


def test_openssl(hung_programs, tmp_path, monkeypatch):
    monkeypatch.setattr(tls, "_OPENSSL_S", 0.05)
    with pytest.raises(RepcamError, match="openssl did not answer"):
        tls.own_certificate(tmp_path)


def test_hostname(hung_programs, monkeypatch, caplog):
    monkeypatch.setattr(listener, "_HOSTNAME_S", 0.05)
    (address,) = listener.addresses(WebConfig())
    assert ".local:" in address and "did not answer" in caplog.text


def test_a_reload_that_hangs_while_it_is_adopted(monkeypatch):
    monkeypatch.setattr(reload, "ADOPT_S", 0.01)
    asked = reload.Reload()
    assert asked.claim()
    with pytest.raises(RepcamError, match="hangs while it takes the new settings"):
        asked.wait(0.01)
