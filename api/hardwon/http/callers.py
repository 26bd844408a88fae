"""Finds out who is behind a request. Every door asks here."""

from starlette.requests import HTTPConnection

from hardwon.accounts.actor import Actor
from hardwon.accounts.authentication import authenticate, with_context
from hardwon.core.ids import TOKEN_PREFIXES
from hardwon.http.cookies import SESSION, read_cookie
from hardwon.http.errors import Throttled, Unauthenticated
from hardwon.http.throttle import count_request
from hardwon.settings import settings

_MOST_SLACK = 50


async def find_caller(connection: HTTPConnection, authorization: str | None = None) -> Actor | None:
    """`authorization` stands in for the header, which a browser can't set on a WebSocket."""
    headers = connection.headers
    scheme, _, secret = (authorization or headers.get("authorization", "")).partition(" ")
    if scheme.lower() != "bearer":
        # A proxy's own Basic credentials may be passed along with the browser's cookie.
        secret = read_cookie(connection, SESSION)
        if not secret.startswith(TOKEN_PREFIXES["SESSION"]):
            return None
    actor = await authenticate(secret.strip())
    if actor is None:
        return None
    limit = settings().rate_limit
    if limit and await count_request(f"token:{actor.token_id}", slack=min(limit // 100, _MOST_SLACK)) > limit:
        raise Throttled(f"A token can make {limit:,} requests a minute. Try again shortly.")
    spaces = headers.get("x-hardwon-spaces", "").replace(",", " ").split()
    return with_context(actor, headers.get("x-hardwon-project"), spaces)


async def caller(connection: HTTPConnection) -> Actor:
    if (actor := await find_caller(connection)) is None:
        raise Unauthenticated
    return actor
