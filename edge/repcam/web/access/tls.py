"""TLS for the page, with the user's certificate or one that the device makes for itself."""

import hashlib
import socket
import ssl
import subprocess
from pathlib import Path
from typing import Any

from cheroot.ssl.builtin import BuiltinSSLAdapter

from repcam.config.schema import WebConfig
from repcam.errors import InputError, RepcamError
from repcam.system.files import write_private

_RENEWED_S = 30 * 86400  # before its end
_OPENSSL_S = 60.0
# Apple trusts no certificate that lasts over 825 days.
_REQUEST = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -days 820 "
    "-subj /CN=repcam -addext extendedKeyUsage=serverAuth -addext basicConstraints=critical,CA:FALSE"
)


class Adapter(BuiltinSSLAdapter):
    def wrap(self, sock: socket.socket) -> tuple[ssl.SSLSocket, dict[str, Any]]:
        """cheroot would shake hands on the thread that accepts, where one silent client holds up all."""
        return self.context.wrap_socket(sock, server_side=True, do_handshake_on_connect=False), {}


def tls_adapter(config: WebConfig, folder: Path) -> Adapter:
    return users_adapter(config) or _adapter(str(own_certificate(folder)), config.key_file)


def users_adapter(config: WebConfig) -> Adapter | None:
    """Raises if the user has named a certificate that cannot be used."""
    return _adapter(config.certificate_file, config.key_file) if config.certificate_file else None


def _adapter(certificate: str, key: str | None) -> Adapter:
    try:
        return Adapter(certificate, key or certificate)
    except OSError as error:
        cause = "they are not a PEM pair" if isinstance(error, ssl.SSLError) else error.strerror
        raise InputError(f"{certificate} and its key cannot be used: {cause}") from None


def own_certificate(folder: Path) -> Path:
    """One file with the key, made at the first need and again when it is about to expire."""
    path = folder / "certificate.pem"
    names = f"subjectAltName=DNS:{socket.gethostname().partition('.')[0]}.local,DNS:localhost"
    check = ["openssl", "x509", "-checkend", str(_RENEWED_S), "-in", str(path)]
    request = [*_REQUEST.split(), "-addext", names]
    try:
        if not subprocess.run(check, capture_output=True, check=False, timeout=_OPENSSL_S).returncode:
            return path
        made = subprocess.run(request, capture_output=True, check=True, timeout=_OPENSSL_S)
    except subprocess.TimeoutExpired:
        raise RepcamError(
            f"there is no certificate, as openssl did not answer within {_OPENSSL_S:g} s"
        ) from None
    except (OSError, subprocess.CalledProcessError):
        raise RepcamError("no certificate could be made; install openssl") from None
    write_private(path, made.stdout)
    return path


def fingerprint(path: Path) -> str:
    """SHA-256, as a browser shows it."""
    text = path.read_text()
    certificate = ssl.PEM_cert_to_DER_cert(text[text.index(ssl.PEM_HEADER) :])
    return hashlib.sha256(certificate).digest().hex(":").upper()
