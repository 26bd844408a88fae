"""What resolvers know about the request."""

from collections.abc import Sized
from typing import Any, TypeVar

import strawberry
from starlette.requests import HTTPConnection

from hardwon.accounts.actor import Actor
from hardwon.core.errors import over_limit
from hardwon.http.callers import find_caller
from hardwon.http.errors import Unauthenticated
from hardwon.settings import settings

S = TypeVar("S", bound=Sized)


class RequestContext:
    def __init__(self, connection: HTTPConnection) -> None:
        self.connection = connection
        # Strawberry fills this in from a WebSocket's first message.
        self.connection_params: dict[str, Any] = {}
        self._actor: Actor | None = None
        self._nodes = 0
        # An earlier mutation, or the age of a socket, may have changed what the caller may do.
        self.stale = False
        self.streams = True

    async def identify(self) -> bool:
        given = (value for name, value in self.connection_params.items() if name.lower() == "authorization")
        self.become(await find_caller(self.connection, str(next(given, ""))))
        return self._actor is not None

    def become(self, actor: Actor | None) -> None:
        self._actor, self._nodes = actor, 0

    @property
    def actor(self) -> Actor:
        if self._actor is None:
            raise Unauthenticated
        return self._actor

    def counted(self, nodes: S) -> S:
        """Every list passes through here, so that nesting can't multiply them without end."""
        self._nodes += len(nodes)
        if self._nodes > settings().limit_nodes:
            raise over_limit(f"One request returns at most {settings().limit_nodes:,} nodes. Ask for fewer.")
        return nodes


Info = strawberry.Info[RequestContext, None]
