"""A self-signed certificate, as a camera makes for itself."""

import hashlib
import ssl
import subprocess


def make_certificate(folder, name="IP:127.0.0.1"):
    """Writes cert.pem and key.pem, and gives the SHA-256 fingerprint."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=camera"
    subprocess.run(
        [*request.split(), "-addext", f"subjectAltName={name}"], cwd=folder, check=True, capture_output=True
    )
    return hashlib.sha256(ssl.PEM_cert_to_DER_cert((folder / "cert.pem").read_text())).hexdigest()
