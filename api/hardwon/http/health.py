"""Probes for whatever supervises the server."""

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from hardwon.core.sql import rows


async def healthz(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok"})


async def readyz(request: Request) -> JSONResponse:
    await rows("SELECT 1 FROM organisation LIMIT 1")
    return JSONResponse({"status": "ok"})


ROUTES = [Route("/healthz", healthz), Route("/readyz", readyz)]
