"""Takes transcripts as raw bodies, which are too large for GraphQL."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import accumulate
from tempfile import TemporaryFile
from typing import BinaryIO

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from hardwon.core.errors import invalid, over_limit
from hardwon.http.bodies import bounded, too_large
from hardwon.http.callers import caller
from hardwon.settings import MEGABYTE, settings
from hardwon.work.actions.material import add_transcript, capture_transcript, check_sender, find_work
from hardwon.work.models import Audit, Material, Task

_GZIP = b"\x1f\x8b"
_GZIP_PARTS = 20_000
_STEP = 2**14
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
        return _answer(*await capture_transcript(actor, actor.project_id, branch, file))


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
    # Measuring first writes nothing to disk for a file that is far too large.
    if any(size > limit for size in accumulate(map(len, _inflated(packed)))):
        raise too_large(_WHAT, limit)
    target.writelines(_inflated(packed))
    target.seek(0)


def _inflated(packed: BinaryIO) -> Iterator[bytes]:
    """Not the gzip module, which takes minutes over a file that is all header, padding or empty parts."""
    packed.seek(0)
    data = b""
    for _ in range(_GZIP_PARTS + 1):
        while not (data := data.lstrip(b"\0")):
            if not (data := packed.read(_STEP)):
                return
        part = zlib.decompressobj(16 + zlib.MAX_WBITS)
        while not part.eof:
            data = data or packed.read(_STEP)
            try:
                chunk = part.decompress(data, MEGABYTE)
            except zlib.error as error:
                raise invalid(f"The transcript starts as gzip, but can't be unpacked: {error}") from None
            if not (data or chunk):
                raise invalid("The transcript starts as gzip, but is cut off.")
            data = part.unused_data if part.eof else part.unconsumed_tail
            yield chunk
    raise over_limit(f"A gzip file can have at most {_GZIP_PARTS:,} parts. Unpack it, and pack it again as one.")


ROUTES = [
    Route("/api/tasks/{id}/transcripts", upload, methods=["POST"]),
    Route("/api/transcripts", capture, methods=["POST"]),
]
