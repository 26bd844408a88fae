"""What the sign-in routes share: reading a form, and trying a password within the limit on failures."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import BaseModel, StringConstraints, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from hardwon.accounts.actions.tokens import Issued
from hardwon.accounts.actor import Actor
from hardwon.accounts.authentication import digest_of
from hardwon.core.errors import forbidden, invalid
from hardwon.http.bodies import bounded
from hardwon.http.callers import caller
from hardwon.http.cookies import keep_session
from hardwon.http.errors import Throttled
from hardwon.http.throttle import count_request
from hardwon.settings import MEGABYTE, settings
from hardwon.signin import passwords, queries
from hardwon.signin.models import Account

F = TypeVar("F", bound=BaseModel)
Text = Annotated[str, StringConstraints(max_length=1_000)]
Email = Annotated[str, StringConstraints(max_length=1_000, strip_whitespace=True, to_lower=True)]

# A whole office may share one network address, so it gets this many people's allowance.
_PEOPLE_PER_CLIENT = 10


async def read_form(request: Request, form: type[F]) -> F:
    try:
        body = await Request(request.scope, bounded(request.scope, request.receive, MEGABYTE, "A form")).body()
        return form.model_validate_json(body)
    except ValidationError as error:
        # Pydantic's own text repeats the input, which may be a password.
        problem = error.errors()[0]
        raise invalid(f"{next(iter(problem['loc']), 'The form')}: {problem['msg']}.") from None


async def try_password(request: Request, email: str, password: str, accounts: Sequence[Account]) -> Account | None:
    """Each attempt counts as failed until it succeeds, so that many at once can't slip under the limit."""
    limit = settings().limit_sign_in_failures
    client = request.client.host if request.client else ""
    limits = {f"sign-in:{client}": limit * _PEOPLE_PER_CLIENT, f"sign-in:{digest_of(email)}": limit}
    for key, most in limits.items():
        if await count_request(key) > most:
            raise Throttled(f"Too many failed sign-ins: the limit is {most} a minute. Wait a minute and try again.")
    if account := await passwords.opened_by(password, accounts):
        for key in limits:
            await count_request(key, -1)
    return account


def require_passwords() -> None:
    if settings().oidc_only:
        raise forbidden("This server takes no passwords. Use single sign-on, or a personal token for commands.")


async def signed_in(request: Request) -> tuple[Actor, Account]:
    actor = await caller(request)
    if (account := await queries.account_of(actor)) is None:
        raise forbidden("This takes a sign-in. A token is not enough.")
    return actor, account


def welcome(request: Request, session: Issued) -> Response:
    return keep_session(request, JSONResponse({}), session)
