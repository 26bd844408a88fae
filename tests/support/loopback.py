"""The tests' own servers on loopback, and certificates for them."""

import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec


class Listener(ThreadingHTTPServer):
    """Serves in a thread until it is closed. A handler finds `owner` on its `server`."""

    def __init__(self, handler, owner=None, *, port=0, certificate=None):
        super().__init__(("127.0.0.1", port), handler)
        self.owner, self.url = owner, f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def read_body(self):
        return self.rfile.read(int(self.headers.get("content-length", 0)))

    def header_values(self):
        return {name.lower(): value for name, value in self.headers.items()}

    def reply(self, status, body=b"", headers=None):
        try:
            self.send_response(status)
            for name, value in ({"content-length": len(body)} | (headers or {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)
        except ConnectionError:
            pass  # the caller gave up on a held answer

    def log_message(self, *_):
        pass


def self_signed(folder, host):
    """The path of a key and its certificate, which is its own authority. `host` is an x509 name or address."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    made = made.add_extension(x509.SubjectAlternativeName([host]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "test.pem").write_bytes(private + made.sign(key, hashes.SHA256()).public_bytes(pem))
    return str(folder / "test.pem")
