"""What resolvers know about the request."""

from collections.abc import Sized
from dataclasses import replace
from typing import Any, TypeVar

import strawberry
from starlette.requests import HTTPConnection
from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor
from hardwon.accounts.authentication import refreshed
from hardwon.core.errors import over_limit
from hardwon.core.paging import Page, R, page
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
        self._actor = await find_caller(self.connection, str(next(given, "")))
        if self.connection.scope["type"] == "websocket":  # one context serves all of a socket's requests
            self._nodes = 0
        return self._actor is not None

    async def catch_up(self) -> None:
        """Lets a payload show the access that its own mutation gave or took."""
        if current := await refreshed(self.actor):
            self._actor = replace(current, project_id=self.actor.project_id, space_ids=self.actor.space_ids)

    def become(self, actor: Actor) -> None:
        """For each event of a subscription."""
        self._actor, self._nodes = actor, 0

    @property
    def actor(self) -> Actor:
        if self._actor is None:
            raise Unauthenticated
        return self._actor

    async def page(self, whole: QuerySet[R], first: int, after: str | None) -> Page[R]:
        return await page(whole, first, None if after is None else self.actor.cursors.position(after))

    def counted(self, nodes: S) -> S:
        """Every list passes through here, so that nesting can't multiply them without end."""
        self._nodes += len(nodes)
        if self._nodes > settings().limit_nodes:
            raise over_limit(f"One request returns at most {settings().limit_nodes:,} nodes. Ask for fewer.")
        return nodes


Info = strawberry.Info[RequestContext, None]
