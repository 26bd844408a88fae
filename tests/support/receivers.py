"""A receiver of outgoing webhooks, on loopback."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from tests.support.waiting import free_port, until


class Receiver:
    """It is down until started. `status` and `headers` are what it answers."""

    def __init__(self):
        self.port, self.status, self.requests, self._server = free_port(), 204, [], None
        self.headers = {"Location": "/elsewhere"}
        self.url = f"http://127.0.0.1:{self.port}/services/unguessable-path"

    def start(self, tls=None):
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                headers = {name.lower(): value for name, value in self.headers.items()}
                status = receiver.status
                receiver.requests.append(SimpleNamespace(path=self.path, headers=headers, body=body))
                self.send_response_only(status)
                for header in receiver.headers.items():
                    self.send_header(*header)
                self.end_headers()

        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def got(self, count):
        return until(lambda: len(self.requests) >= count and self.requests, what=f"{count} requests")

    def close(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
