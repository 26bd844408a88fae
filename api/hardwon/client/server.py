"""Calls to a Hardwon server: GraphQL and uploads.

This is built on http.client because importing httpx takes longer than a whole hook may. It follows no redirect, so a
token goes to the named server alone.
"""

import json
from base64 import b64encode
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import unquote, urlencode, urlsplit

from hardwon.client import ClientError, Unreachable
from hardwon.client.config import Target, is_assistant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO, Any


class Refused(ClientError):
    """The server said no. `code` is its error code, and `entries` are those that a user error points to."""

    def __init__(self, error: "dict[str, Any]") -> None:
        super().__init__(error["message"])
        self.error = error
        self.code: str | None = error.get("code") or (error.get("extensions") or {}).get("code")
        self.entries: list[dict[str, Any]] = error.get("entries") or []


class Server:
    def __init__(self, target: Target, timeout: float = 120) -> None:
        self.target = target
        self.timeout = timeout

    def query(self, document: str, /, **variables: "Any") -> "dict[str, Any]":
        """The data of a GraphQL operation."""
        answer = self.post("/graphql", json.dumps({"query": document, "variables": variables}).encode())
        if "data" not in answer:
            raise self._not_hardwon(200)
        return dict(answer["data"])

    def mutate(self, document: str, /, **variables: "Any") -> "dict[str, Any]":
        """The payload of a single mutation that selects `userErrors { code message }`; its first error is raised."""
        (payload,) = self.query(document, **variables).values()
        if payload["userErrors"]:
            raise Refused(payload["userErrors"][0])
        return dict(payload)

    def project(self, key: str | None = None) -> "dict[str, Any]":
        """The id, key and name of the project with this key, or of the connected one."""
        if not (key := key or self.target.project):
            raise ClientError("Name the project with --project or HARDWON_PROJECT.")
        if project := self.query("query($key: String!) { project(key: $key) { id key name } }", key=key)["project"]:
            return dict(project)
        raise ClientError(f"There is no project {key!r} that this token can open. An owner makes one in the admin.")

    def upload(self, path: str, content: "bytes | IO[bytes]", /, **parameters: str) -> "dict[str, Any]":
        """Posts raw content, streaming it if it is a file."""
        address = f"{path}?{urlencode(parameters)}" if parameters else path
        return self.post(address, content, {"Content-Type": "application/octet-stream"})

    def post(self, path: str, body: "bytes | IO[bytes]", headers: dict[str, str] | None = None) -> "dict[str, Any]":
        headers = {"Content-Type": "application/json", **self.target.headers, **(headers or {})}
        try:
            status, content = self._exchange(path, body, headers)
        except (OSError, HTTPException) as error:
            reason = getattr(error, "strerror", None) or str(error) or type(error).__name__
            raise Unreachable(f"Can't reach Hardwon at {self.target.url}: {reason}.") from error
        except ValueError:
            # The library's message would quote the header, and so the token.
            raise ClientError("The server's address, the token or the project key has a stray character.") from None
        try:
            answer = dict(json.loads(content or b"{}"))
        except (ValueError, TypeError):
            raise self._not_hardwon(status) from None
        match answer:
            case {"errors": [{"extensions": {"code": "UNAUTHENTICATED"}} as first]} if is_assistant(self.target.token):
                raise Refused(first | {"message": "This assistant's token has ended. Run `hardwon connect` again."})
            case {"errors": [{"message": str()} as first, *_]} | {"jsonrpc": _, "error": {"message": str()} as first}:
                raise Refused(first)
        if status >= 300:
            raise self._not_hardwon(status)
        return answer

    def _exchange(self, path: str, body: "bytes | IO[bytes]", headers: dict[str, str]) -> tuple[int, bytes]:
        connection = self._connection()
        try:
            connection.request("POST", urlsplit(self.target.url).path + path, body, headers)
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def _connection(self) -> HTTPConnection:
        url = urlsplit(self.target.url)
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ClientError("The server's address must start with http:// or https://.")
        if url.scheme == "http":
            return HTTPConnection(url.hostname, url.port, timeout=self.timeout)
        if not (address := self.target.proxy):
            return HTTPSConnection(url.hostname, url.port, timeout=self.timeout)
        proxy = urlsplit(address if "//" in address else f"//{address}")
        tunnel = HTTPSConnection(proxy.hostname or "", proxy.port or 80, timeout=self.timeout)
        login = b64encode(unquote(proxy.netloc.rpartition("@")[0]).encode()).decode()
        tunnel.set_tunnel(url.hostname, url.port or 443, {"Proxy-Authorization": f"Basic {login}"} if login else None)
        return tunnel

    def _not_hardwon(self, status: int) -> Unreachable:
        return Unreachable(f"{self.target.url} didn't answer as a working Hardwon server does (HTTP {status}).")
