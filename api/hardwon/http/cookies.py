"""The cookies of a sign-in. No script can read them."""

from typing import Literal

from starlette.requests import HTTPConnection
from starlette.responses import Response

from hardwon.accounts.actions.tokens import Issued
from hardwon.core.clock import now
from hardwon.http.origins import is_secure

SESSION = "hardwon_session"


def read_cookie(connection: HTTPConnection, name: str) -> str:
    return connection.cookies.get(_full_name(connection, name), "")


def write_cookie(
    connection: HTTPConnection,
    response: Response,
    name: str,
    value: str = "",
    seconds: int = 0,
    same_site: Literal["strict", "lax"] = "strict",
) -> None:
    """Without a value, removes it."""
    name, secure = _full_name(connection, name), is_secure(connection)
    response.set_cookie(name, value, seconds, secure=secure, httponly=True, samesite=same_site)


def keep_session(connection: HTTPConnection, response: Response, session: Issued) -> Response:
    assert session.secret and session.token.expires_at  # noqa: PT018
    write_cookie(connection, response, SESSION, session.secret, int((session.token.expires_at - now()).total_seconds()))
    return response


def _full_name(connection: HTTPConnection, name: str) -> str:
    # The prefix keeps a neighbouring subdomain from planting the cookie.
    return f"__Host-{name}" if is_secure(connection) else name
