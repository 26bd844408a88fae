"""Keeps malformed WebSocket messages from Strawberry, which takes their shape on trust."""

from collections.abc import AsyncGenerator
from typing import Any

from pydantic import BaseModel, ValidationError
from strawberry.asgi import ASGIWebSocketAdapter

from hardwon.core.text import storable

_BAD_REQUEST = 4400
# What a closing frame has room for.
_REASON_BYTES = 123


class _Message(BaseModel):
    type: str
    id: str | int | None = None


class _Request(BaseModel):
    query: str
    variables: dict[str, Any] | None = None
    operationName: str | None = None  # noqa: N815


class _Subscribe(_Message):
    id: str | int
    payload: _Request


class Socket(ASGIWebSocketAdapter):
    async def iter_json(self, *, ignore_parsing_errors: bool = False) -> AsyncGenerator[Any, None]:
        message: Any
        async for message in super().iter_json(ignore_parsing_errors=ignore_parsing_errors):
            try:
                if _Message.model_validate(message).type == "subscribe":
                    _Subscribe.model_validate(message)
            except ValidationError as error:
                where = ".".join(map(str, error.errors()[0]["loc"])) or "type"
                await self.close(_BAD_REQUEST, f"The message's `{where}` is missing or malformed.")
                return
            # Typed clients write a field that they leave out as null, which Strawberry refuses.
            yield {name: value for name, value in message.items() if value is not None}

    async def close(self, code: int, reason: str) -> None:
        await super().close(code, storable(reason).encode()[:_REASON_BYTES].decode(errors="ignore"))
