"""The session that a client from before 2026-07-28 expects, kept here so that the server needs none."""

from collections.abc import Callable, Container
from contextlib import suppress
from itertools import count
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread

from hardwon.client import ClientError
from hardwon.client.bridge.upstream import REVISION, REVISION_KEY, Json, ProtocolError, Upstream

_REVISIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_KEY = "io.modelcontextprotocol/"
_STATELESS_ONLY = ("resultType", "ttlMs", "cacheScope", "_meta")
_FIRST_WAIT, _LONGEST_WAIT = 1, 30


class Session:
    def __init__(self, upstream: Upstream, send: Callable[[Json], None], wanted: Container[int | str]) -> None:
        self._upstream = upstream
        self._send = send
        self._wanted = wanted
        self._envelope: Json = {REVISION_KEY: REVISION, f"{_KEY}clientCapabilities": {}}
        self._numbers = count(1)
        # Open forms by their id, each with the id of the call that it belongs to.
        self._forms: dict[str, tuple[int | str, SimpleQueue[object]]] = {}
        self._watching = Lock()
        self._closed = Event()

    def answer(self, id: int | str, method: str, params: Json) -> Json:
        match method:
            case "initialize":
                return self._initialize(params)
            case "ping":
                return {}
            case "tools/list":
                result = self._tools()
            case _:
                result = self._request(method, params)
        while result.get("resultType") == "input_required":
            seconds = result["_meta"]["hardwon/formSeconds"]
            replies = {key: self._ask(id, form, seconds) for key, form in result["inputRequests"].items()}
            result = self._request(method, params | {"inputResponses": replies, "requestState": result["requestState"]})
        return {name: value for name, value in result.items() if name not in _STATELESS_ONLY}

    def hear(self, form_id: object, reply: object) -> None:
        if form := self._forms.get(str(form_id)):
            form[1].put(reply or {})

    def cancel(self, id: int | str | None = None) -> None:
        """Withdraws this call's form, or every form."""
        for call_id, replies in list(self._forms.values()):
            if id in (None, call_id):
                replies.put(None)

    def close(self) -> None:
        self._closed.set()
        self.cancel()

    def _request(self, method: str, params: Json) -> Json:
        return self._upstream.request(method, params | {"_meta": self._envelope})

    def _initialize(self, params: Json) -> Json:
        # Only the modes of elicitation matter to the server, and other capabilities changed shape between the eras.
        match params:
            case {"capabilities": {"elicitation": dict(modes)}}:
                self._envelope[f"{_KEY}clientCapabilities"] = {"elicitation": modes}
        match params:
            case {"clientInfo": {"name": str(name), **more}}:
                self._envelope[f"{_KEY}clientInfo"] = {"name": name, "version": str(more.get("version", ""))}
        try:
            found = self._request("server/discover", {})
        except (ClientError, OSError) as error:
            found = {"instructions": f"Hardwon, the team's knowledge base, isn't available. Tell the person: {error}"}
        wanted = params.get("protocolVersion")
        return {
            "protocolVersion": wanted if wanted in _REVISIONS else _REVISIONS[-1],
            "capabilities": {"tools": {"listChanged": True}},
            "serverInfo": found.get("_meta", {}).get(f"{_KEY}serverInfo", {"name": "hardwon", "version": ""}),
            "instructions": found.get("instructions", ""),
        }

    def _tools(self) -> Json:
        try:
            return self._request("tools/list", {})
        except (ClientError, OSError):
            if self._watching.acquire(blocking=False):
                Thread(target=self._watch, daemon=True).start()
            return {"tools": []}

    def _watch(self) -> None:
        """A client lists the tools once, so it has to be told when the server is back or the folder is connected."""
        seconds = _FIRST_WAIT
        while not self._closed.wait(seconds):
            with suppress(ClientError, OSError, ProtocolError):
                self._request("tools/list", {})
                self._watching.release()
                self._send({"method": "notifications/tools/list_changed"})
                return
            seconds = min(seconds * 2, _LONGEST_WAIT)

    def _ask(self, call_id: int | str, form: Json, seconds: float) -> Json:
        form_id, replies, reply = f"form-{next(self._numbers)}", SimpleQueue[object](), None
        self._forms[form_id] = call_id, replies
        if call_id in self._wanted and not self._closed.is_set():
            self._send({"id": form_id, **form})
            with suppress(Empty):
                reply = replies.get(timeout=seconds)
            if reply is None:
                self._send({"method": "notifications/cancelled", "params": {"requestId": form_id}})
        del self._forms[form_id]
        match reply:
            case {"action": "accept", "content": dict(content)}:
                return {"action": "accept", "content": content}
            case {"action": "decline"}:
                return {"action": "decline"}
        return {"action": "cancel"}
