"""Serves the schema over HTTP, WebSocket and server-sent events."""

import json
from typing import Any

import orjson
from cross_web import HTTPException
from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.status import WS_1013_TRY_AGAIN_LATER
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.exceptions import ConnectionRejectionError
from strawberry.http.streaming import SSETransport
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types import ExecutionResult

from hardwon.core import shutdown
from hardwon.core.database import FAILURES
from hardwon.core.errors import ErrorCode, Refusal, invalid
from hardwon.graphql.context import RequestContext
from hardwon.graphql.schema import schema
from hardwon.graphql.sockets import Socket
from hardwon.http.bodies import bounded
from hardwon.http.errors import error_response, explain
from hardwon.settings import settings


class EventsIfPreferred(SSETransport):
    """urql lists event streams after JSON in every request, and Strawberry would answer all of them with one."""

    def accepts(self, accept: str) -> bool:
        return super().accepts(accept.partition("json")[0])


class Endpoint(GraphQL[RequestContext, None]):
    websocket_adapter_class = Socket
    stream_transport_classes_by_protocol = {GRAPHQL_SSE_PROTOCOL: EventsIfPreferred}

    def __init__(self) -> None:
        protocols = (GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL)
        super().__init__(schema, graphql_ide=None, subscription_protocols=protocols)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            try:
                return await super().__call__(scope, receive, send)
            except FAILURES as error:
                return await send(
                    {"type": "websocket.close", "code": WS_1013_TRY_AGAIN_LATER, "reason": explain(error)[2]}
                )
        try:
            request = Request(scope, bounded(scope, receive, settings().limit_request_bytes, "A GraphQL request"))
            # Before the token is checked, so that a request which is held open can't outlast it.
            await request.body()
            response = await self.run(request)
        except HTTPException as error:
            response = error_response(invalid(error.reason))
            response.status_code = error.status_code
        except Refusal as refusal:
            response = error_response(refusal)
            # The request is sound and only its context is unknown, which GraphQL clients expect to read in the body.
            if refusal.code is ErrorCode.NOT_FOUND:
                response.status_code = 200
        if not isinstance(response, StreamingResponse):
            return await response(scope, receive, send)
        if not await shutdown.until(shutdown.asked, response(scope, receive, send), spare=1):
            # A stream that ends without the event `complete` tells its client to subscribe again.
            await send({"type": "http.response.body"})
        return None

    async def get_context(self, request: Request | WebSocket, response: object) -> RequestContext:
        context = RequestContext(request)
        if isinstance(request, WebSocket):
            context.stale = True
        else:
            await context.identify()
        return context

    async def on_ws_connect(self, context: RequestContext) -> dict[str, object]:
        try:
            if await context.identify():
                return {}
        except Refusal:
            pass
        raise ConnectionRejectionError

    async def execute_single(self, *arguments: Any, **keywords: Any) -> ExecutionResult:
        """Strawberry would run a subscription that was posted like a query, and fail on its result."""
        keywords["context"].streams = False
        return await super().execute_single(*arguments, **keywords)

    def decode_json(self, data: str | bytes) -> object:
        # Unlike orjson, this takes a lone surrogate, which is then stored as a replacement character.
        try:
            return json.loads(data)
        except (ValueError, RecursionError) as error:
            raise json.JSONDecodeError(str(error), "", 0) from None

    def parse_json(self, data: str | bytes) -> Any:
        if not isinstance(body := super().parse_json(data), dict):
            raise HTTPException(400, "Expected one JSON object")
        return body

    def encode_json(self, data: object) -> str:
        try:
            return orjson.dumps(data).decode()
        except orjson.JSONEncodeError:  # an error's message repeats a lone surrogate
            return json.dumps(data)
