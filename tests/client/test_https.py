"""Reaching a server over HTTPS, directly and through a proxy."""

import ipaddress
import socket
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from cryptography import x509

from tests.support.loopback import Handler, Listener, self_signed
from tests.support.machine import credentials
from tests.support.offline import join


@pytest.fixture
def certificate(tmp_path):
    return self_signed(tmp_path, x509.IPAddress(ipaddress.ip_address("127.0.0.1")))


@pytest.fixture
def secure(certificate, team):
    """The owner's variables for the server behind TLS."""

    class Relay(Handler):
        def do_POST(self):
            answer = team.api(None).request("POST", self.path, self.header_values(), content=self.read_body())
            self.reply(200, answer.content)

    with closing(Listener(Relay, certificate=certificate)) as front:
        yield credentials(team.owner) | {"HARDWON_URL": front.url}


@pytest.fixture
def proxy(secure):
    """Its address, and the login of each tunnel that it was asked for."""
    logins = []

    class Tunnel(Handler):
        def do_CONNECT(self):
            logins.append(self.headers["proxy-authorization"])
            self.reply(200)
            join(self.request, socket.create_connection(("127.0.0.1", urlsplit(secure["HARDWON_URL"]).port)))

    with closing(Listener(Tunnel)) as tunnels:
        yield f"http://me:p%40@127.0.0.1:{tunnels.server_port}", logins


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
