"""Takes GitHub's and GitLab's deliveries. The signature is their credential."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from hardwon.core.errors import not_found
from hardwon.core.sql import by_id
from hardwon.forges.models import ForgeHook
from hardwon.forges.receiving import receive
from hardwon.http.bodies import bounded
from hardwon.settings import MEGABYTE

PATH = "/api/forges/{id}"

# The most that GitHub sends.
_LIMIT = 25 * MEGABYTE


async def deliver(request: Request) -> JSONResponse:
    if (hook := await by_id(ForgeHook, request.path_params["id"])) is None:
        raise not_found("webhook")
    body = await Request(request.scope, bounded(request.scope, request.receive, _LIMIT, "A delivery")).body()
    delivery = await receive(hook, request.headers, body)
    return JSONResponse({"id": delivery.id, "state": delivery.state}, 202)


ROUTES = [Route(PATH, deliver, methods=["POST"])]
