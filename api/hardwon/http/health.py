"""Probes and metrics, for whatever supervises the server."""

from hmac import compare_digest

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from hardwon.core.errors import ErrorCode, Refusal
from hardwon.http.errors import Unauthenticated
from hardwon.operations import vitals
from hardwon.settings import settings


async def healthz(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})


async def readyz(request: Request) -> JSONResponse:
    """Reads and writes work without Redis, so losing it must not take every replica out of service."""
    if not await vitals.database_answers():
        return JSONResponse({"status": "unavailable", "down": "database"}, 503)
    if not await vitals.redis_answers():
        return JSONResponse({"status": "degraded", "down": "redis"})
    return JSONResponse({"status": "ok"})


async def metrics(request: Request) -> Response:
    if not (token := settings().metrics_token):
        raise Refusal(ErrorCode.NOT_FOUND, "Metrics are off. The operator turns them on with HARDWON_METRICS_TOKEN.")
    if not compare_digest(request.headers.get("authorization", "").encode(), f"Bearer {token}".encode()):
        raise Unauthenticated
    from hardwon.http.metrics import exposition

    return Response(await exposition(), media_type="text/plain; version=0.0.4")


ROUTES = [Route("/healthz", healthz), Route("/readyz", readyz), Route("/metrics", metrics)]
