"""Bounds the size of a request's body while it streams in."""

from starlette.datastructures import Headers
from starlette.types import Message, Receive, Scope

from hardwon.core.errors import Refusal, invalid, over_limit
from hardwon.settings import MEGABYTE


def too_large(what: str, limit: int) -> Refusal:
    return over_limit(f"{what} can be at most {limit / MEGABYTE:g} MB.")


def bounded(scope: Scope, receive: Receive, limit: int, what: str) -> Receive:
    declared = Headers(scope=scope).get("content-length", "0")
    if declared.isdigit() and int(declared) > limit:
        raise too_large(what, limit)
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        if message["type"] == "http.disconnect":
            raise invalid(f"{what} was cut short.")
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large(what, limit)
        return message

    return receive_within_limit
