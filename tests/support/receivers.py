"""A receiver of outgoing webhooks, on loopback."""

from types import SimpleNamespace

from tests.support.loopback import Handler, Listener
from tests.support.waiting import free_port, until


class Receiver:
    """It is down until started. `status` and `headers` are what it answers."""

    def __init__(self):
        self.port, self.status, self.requests, self._server = free_port(), 204, [], None
        self.headers = {"Location": "/elsewhere"}
        self.url = f"http://127.0.0.1:{self.port}/services/unguessable-path"

    def start(self, certificate=None):
        self._server = Listener(_Handler, self, port=self.port, certificate=certificate)
        return self

    def got(self, count):
        return until(lambda: len(self.requests) >= count and self.requests, what=f"{count} requests")

    def close(self):
        if self._server:
            self._server.close()


class _Handler(Handler):
    def do_POST(self):
        receiver = self.server.owner
        # A test may change the answer as soon as it sees the request.
        status = receiver.status
        receiver.requests.append(SimpleNamespace(path=self.path, headers=self.header_values(), body=self.read_body()))
        self.reply(status, headers=receiver.headers)


def sent_everything(team):
    """Waits until none of this team's deliveries is pending. Another test's may be, for ever."""
    pending = """SELECT 1 FROM webhook_delivery d JOIN organisation o ON o.id = d.organisation_id
        WHERE o.key = $1 AND d.state = 'PENDING'"""
    until(lambda: not team.deployment.sql(pending, team.key), what="every delivery to be made")
