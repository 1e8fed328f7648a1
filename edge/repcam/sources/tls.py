"""TLS to a camera. It is done here because each FFmpeg release verifies differently, or not at all."""

import hashlib
import socket
import ssl

from repcam.sources.camera import OPEN_S, CameraError


def connect(host: str, port: int, fingerprint: str | None) -> ssl.SSLSocket:
    """To a camera whose certificate has this SHA-256 `fingerprint`, or with none, one that the system trusts.

    Nothing has been sent on it yet. Faults of the network raise `OSError`.
    """
    if fingerprint is None:
        try:
            return _handshake(host, port, verify=True)
        except ssl.SSLCertVerificationError as error:
            cause = f"is not trusted ({error.verify_message.rstrip('.')})"
    else:
        cause = "is not the one in the config"
    connection = _handshake(host, port, verify=False)
    shown = hashlib.sha256(connection.getpeercert(binary_form=True) or b"").hexdigest()
    if fingerprint and shown == fingerprint.replace(":", "").lower():
        return connection
    connection.close()
    raise CameraError(
        f"the camera's certificate {cause}; if it is your camera's, set camera.certificate_sha256 to {shown}"
    )


def explain(error: OSError) -> str:
    """What a fault of the connection means, in words that follow "the camera"."""
    if isinstance(error, TimeoutError):
        return "does not answer; check its power, its port and the network"
    if isinstance(error, ssl.SSLError):
        return f"fails at TLS ({error.reason}); check that its port speaks TLS 1.2 or later"
    return f"cannot be read ({error.strerror or 'it hung up'}); check its address, its power and the network"


def _handshake(host: str, port: int, *, verify: bool) -> ssl.SSLSocket:
    # Not create_default_context, whose strictness depends on the version of Python.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_ciphers("DEFAULT")  # OpenSSL's list: Python's lacks all that older cameras offer
    if verify:
        context.load_default_certs()
    else:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    with socket.create_connection((host, port), OPEN_S) as plain:
        return context.wrap_socket(plain, server_hostname=host)
