"""The client's end of the bridge: lines of JSON-RPC, each request answered in a thread of its own."""

import json
from collections.abc import Iterable
from contextlib import suppress
from threading import Lock, Thread
from typing import BinaryIO

from hardwon.client import ClientError
from hardwon.client.bridge.session import Session
from hardwon.client.bridge.upstream import REVISION_KEY, TURNED_AWAY, Json, ProtocolError, Upstream

_PARSE_ERROR, _INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603


class Relay:
    def __init__(self, upstream: Upstream, output: BinaryIO) -> None:
        self._upstream = upstream
        self._output = output
        self._writing = Lock()
        # The requests that the client still wants answered.
        self._wanted: set[int | str] = set()
        self._session = Session(upstream, self._send, self._wanted)

    def run(self, lines: Iterable[bytes]) -> None:
        """Until the input ends. Requests that are under way then still get their answers."""
        try:
            for line in filter(bytes.strip, lines):
                try:
                    message = json.loads(line)
                except (ValueError, RecursionError):
                    self._send({"id": None, "error": {"code": _PARSE_ERROR, "message": "That line is not JSON."}})
                else:
                    self._receive(message)
        finally:
            self._session.close()

    def _receive(self, message: object) -> None:
        if isinstance(message, dict):
            message["params"] = message.get("params") or {}
        match message:
            case {"method": str(method), "id": int(id) | str(id), "params": dict(params)}:
                self._wanted.add(id)
                if method == "initialize":
                    # In this thread, because some clients send their next request without waiting for the answer.
                    self._answer(id, method, params)
                else:
                    Thread(target=self._answer, args=(id, method, params)).start()
            case {"method": "notifications/cancelled", "params": {"requestId": int(id) | str(id)}}:
                self._wanted.discard(id)
                self._session.cancel(id)
            case {"method": str()} if isinstance(message, dict) and "id" not in message:
                pass
            case {"id": id, **reply} if "method" not in reply:
                self._session.hear(id, reply.get("result"))
            case _:
                self._send({"id": None, "error": {"code": _INVALID_REQUEST, "message": "That is not a request."}})

    def _answer(self, id: int | str, method: str, params: Json) -> None:
        outcome: Json = {"error": {"code": _INTERNAL_ERROR, "message": "The bridge failed. Its log has the cause."}}
        try:
            outcome = {"result": self._result(id, method, params)}
        except ProtocolError as error:
            outcome = {"error": error.error}
        except (ClientError, OSError) as error:
            if method == "tools/call":
                content = [{"type": "text", "text": str(error)}]
                outcome = {"result": {"resultType": "complete", "content": content, "isError": True}}
            else:
                # A client that asked to discover falls back to `initialize`, which can be answered without a server.
                outcome = {"error": {"code": TURNED_AWAY, "message": str(error)}}
        finally:
            if id in self._wanted:
                self._wanted.discard(id)
                self._send({"id": id, **outcome})

    def _result(self, id: int | str, method: str, params: Json) -> Json:
        if isinstance(meta := params.get("_meta"), dict) and REVISION_KEY in meta:
            return self._upstream.request(method, params)
        return self._session.answer(id, method, params)

    def _send(self, message: Json) -> None:
        with self._writing, suppress(BrokenPipeError):
            self._output.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self._output.flush()
