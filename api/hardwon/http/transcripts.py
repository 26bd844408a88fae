"""Takes transcripts as raw bodies, which are too large for GraphQL."""

import asyncio
import gzip
import zlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import TemporaryFile
from typing import BinaryIO

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from hardwon.core.errors import invalid
from hardwon.http.bodies import bounded, too_large
from hardwon.http.callers import caller
from hardwon.settings import MEGABYTE, settings
from hardwon.work.actions.material import add_transcript, check_sender, find_work
from hardwon.work.actions.tasks import task_of_branch
from hardwon.work.models import Audit, Material, Task

_GZIP = b"\x1f\x8b"
_WHAT = "A transcript, unpacked,"


async def upload(request: Request) -> JSONResponse:
    actor = await caller(request)
    task = await find_work(actor, request.path_params["id"])
    async with _unpacked(request) as file:
        return _answer(task, await add_transcript(actor, task, file))


async def capture(request: Request) -> JSONResponse:
    """For a sender that knows its branch and not its task."""
    actor = await caller(request)
    branch = request.query_params.get("branch")
    if actor.project_id is None or not branch:
        raise invalid("Name the project in the header X-Hardwon-Project, and the branch in the parameter `branch`.")
    check_sender(actor, actor.project_id)
    async with _unpacked(request) as file:
        task = await task_of_branch(actor, actor.project_id, branch)
        return _answer(task, await add_transcript(actor, task, file))


def _answer(task: Task | Audit, material: Material | None) -> JSONResponse:
    return JSONResponse({"taskId": task.id, "stored": material is not None, "format": material and material.format})


@asynccontextmanager
async def _unpacked(request: Request) -> AsyncIterator[BinaryIO]:
    """The files have no name and go when closed, so nothing unmasked outlives the request."""
    limit = settings().limit_transcript_bytes
    with TemporaryFile() as received, TemporaryFile() as unpacked:
        async for chunk in Request(request.scope, bounded(request.scope, request.receive, limit, _WHAT)).stream():
            received.write(chunk)
        received.seek(0)
        if received.peek(2).startswith(_GZIP):
            await asyncio.to_thread(_gunzip, received, unpacked, limit)
            yield unpacked
        else:
            yield received


def _gunzip(packed: BinaryIO, target: BinaryIO, limit: int) -> None:
    try:
        with gzip.open(packed) as source:
            # Measuring first writes nothing to disk for a file that is far too large.
            if source.seek(limit + 1) > limit:
                raise too_large(_WHAT, limit)
            source.seek(0)
            while chunk := source.read(MEGABYTE):
                target.write(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise invalid(f"The transcript starts as gzip, but can't be unpacked: {error}") from None
    target.seek(0)


ROUTES = [
    Route("/api/tasks/{id}/transcripts", upload, methods=["POST"]),
    Route("/api/transcripts", capture, methods=["POST"]),
]
