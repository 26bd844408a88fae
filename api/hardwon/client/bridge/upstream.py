"""Requests to the server's /mcp, in the stateless revision."""

import json
from http.client import HTTPConnection
from select import select
from time import time
from typing import IO, Any
from urllib.parse import quote, urlsplit

from hardwon.client import ClientError
from hardwon.client.config import agent_target
from hardwon.client.server import Refused, Server

Json = dict[str, Any]

REVISION = "2026-07-28"
REVISION_KEY = "io.modelcontextprotocol/protocolVersion"
# The server's code for a request that it turned away at the door: no token, an unknown project, a limit.
TURNED_AWAY = -32000

# A client gives up on a server that takes about ten seconds to start.
_GREETING_SECONDS, _CALL_SECONDS = 8, 55
# After longer, a router or a laptop's sleep may have dropped a connection without a word.
_IDLE_SECONDS = 60


class ProtocolError(Exception):
    """A JSON-RPC error, which is the client's to read."""

    def __init__(self, code: int, message: str, data: object = None) -> None:
        self.error = {"code": code, "message": message, **({} if data is None else {"data": data})}


class Upstream:
    def __init__(self, folder: str, briefing: bool) -> None:
        self._folder = folder
        self._briefing = briefing
        self._idle: dict[str, tuple[HTTPConnection, float]] = {}

    def request(self, method: str, params: Json) -> Json:
        """The result. The connection is looked up each time, so `hardwon connect` takes effect in a running session."""
        headers = {
            "Accept": "application/json",
            "MCP-Protocol-Version": _in_header(params["_meta"][REVISION_KEY]),
            "Mcp-Method": _in_header(method),
        }
        if "name" in params:
            headers["Mcp-Name"] = _in_header(params["name"])
        if not self._briefing:
            headers["X-Hardwon-Briefing"] = "off"
        server = _KeptOpen(agent_target(self._folder), _CALL_SECONDS if method == "tools/call" else _GREETING_SECONDS)
        server.idle = self._idle
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        try:
            answer = server.post("/mcp", body, headers)
        except Refused as refused:
            if isinstance(code := refused.error.get("code"), int) and code != TURNED_AWAY:
                raise ProtocolError(code, str(refused), refused.error.get("data")) from None
            raise
        if not isinstance(result := answer.get("result"), dict):
            raise ClientError(f"{server.target.url} didn't answer as an MCP server does.")
        return result


class _KeptOpen(Server):
    """Reuses a connection, which saves a remote server's handshake on every call."""

    idle: dict[str, tuple[HTTPConnection, float]]

    def _exchange(self, path: str, body: bytes | IO[bytes], headers: dict[str, str]) -> tuple[int, bytes]:
        kept, since = self.idle.pop(self.target.url, (None, 0))
        # An idle connection has something to read only when the other end has closed it.
        if kept and kept.sock and time() - since < _IDLE_SECONDS and not select([kept.sock], [], [], 0)[0]:
            connection = kept
            connection.sock.settimeout(self.timeout)
        else:
            connection = self._connection()
        connection.request("POST", urlsplit(self.target.url).path + path, body, headers)
        response = connection.getresponse()
        content = response.read()
        self.idle[self.target.url] = connection, time()
        return response.status, content


def _in_header(value: object) -> str:
    """No method, tool or revision of ours needs escaping, and the server refuses what then doesn't match the body."""
    return quote(str(value).encode(errors="replace")[:200])
