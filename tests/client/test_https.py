"""Reaching a server over HTTPS, directly and through a proxy."""

import http.client
import ipaddress
import socket
import ssl
import threading
from datetime import UTC, datetime, timedelta
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.machine import credentials
from tests.support.offline import join


@pytest.fixture
def serve():
    servers = []

    def serve(handle):
        server = ThreadingTCPServer(("127.0.0.1", 0), type("Handler", (StreamRequestHandler,), {"handle": handle}))
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        servers.append(server)
        return server.server_address[1]

    yield serve
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def certificate(tmp_path):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=test")
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    made = made.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "test.pem").write_bytes(private + made.sign(key, hashes.SHA256()).public_bytes(pem))
    return str(tmp_path / "test.pem")


@pytest.fixture
def secure(serve, certificate, team):
    """The owner's variables for the server behind TLS."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)

    def handle(handler):
        with context.wrap_socket(handler.request, server_side=True) as client, client.makefile("rb") as request:
            path = request.readline().split()[1].decode()
            headers = http.client.parse_headers(request)
            body = request.read(int(headers["content-length"]))
            answer = team.api(None).request("POST", path, dict(headers), content=body)
            client.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(answer.content), answer.content))

    return credentials(team.owner) | {"HARDWON_URL": f"https://127.0.0.1:{serve(handle)}"}


@pytest.fixture
def proxy(serve, secure):
    """Its address, and the login of each tunnel that it was asked for."""
    logins = []

    def handle(handler):
        handler.rfile.readline()
        logins.append(http.client.parse_headers(handler.rfile)["proxy-authorization"])
        handler.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
        join(handler.request, socket.create_connection(("127.0.0.1", urlsplit(secure["HARDWON_URL"]).port)))

    return f"http://me:p%40@127.0.0.1:{serve(handle)}", logins


def test_a_certificate_that_is_not_trusted_is_refused(machine, secure):
    assert "certificate verify failed" in machine.hardwon("search", "ports", **secure).stderr


def test_a_saved_token_keeps_the_proxy_that_it_was_connected_through(machine, secure, certificate, proxy):
    address, logins = proxy
    machine.json("connect", "codex", **secure, SSL_CERT_FILE=certificate, HTTPS_PROXY=address)
    logins.clear()

    assert machine.json("search", "ports", SSL_CERT_FILE=certificate) == []
    assert logins == ["Basic bWU6cEA="]


def test_a_proxy_that_a_variable_names_later_never_gets_a_saved_token(machine, secure, certificate, proxy):
    address, logins = proxy
    machine.json("connect", "codex", **secure, SSL_CERT_FILE=certificate, HTTPS_PROXY=address, NO_PROXY="127.0.0.1")

    assert machine.json("search", "ports", SSL_CERT_FILE=certificate, HTTPS_PROXY=address) == []
    assert logins == []
