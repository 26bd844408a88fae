"""Tasks that must finish even when whoever started them is cancelled."""

import asyncio
import contextvars
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

from hardwon.core.database import FAILURES

log = logging.getLogger(__name__)

T = TypeVar("T")

_running: set[asyncio.Task[Any]] = set()


def _start(work: Coroutine[Any, Any, T], context: contextvars.Context | None = None) -> asyncio.Task[T]:
    task = asyncio.create_task(work, context=context)
    _running.add(task)
    task.add_done_callback(_running.discard)
    return task


async def uninterrupted(work: Coroutine[Any, Any, T]) -> T:
    task = _start(work)
    # A caller that was cancelled has no use for the outcome, which asyncio would log as a fault if nobody looked.
    task.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
    return await asyncio.shield(task)


def spawn(work: Awaitable[object]) -> None:
    """Runs short work off the caller's path and outside its transaction. A failure is logged."""
    _start(logging_failure(work), contextvars.Context())


async def logging_failure(work: Awaitable[object]) -> None:
    try:
        await work
    except FAILURES as error:
        log.error("Background work couldn't use storage: %r", error)
    except Exception:
        log.exception("Background work failed.")


async def repeat(work: Callable[[], Awaitable[object]], seconds: float) -> None:
    """Runs until cancelled, whatever fails."""
    while True:
        await logging_failure(work())
        await asyncio.sleep(seconds)


async def drain() -> None:
    while _running:
        await asyncio.wait(_running)


@asynccontextmanager
async def alongside(*chores: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """Runs these for as long as the block does."""
    tasks = [asyncio.create_task(logging_failure(each)) for each in chores]
    try:
        yield
    finally:
        await cancel(tasks)


async def cancel(tasks: Collection[asyncio.Task[Any]]) -> None:
    """Cancels until they have ended, since redis-py can swallow a cancellation."""
    while pending := [task for task in tasks if task.cancel()]:
        await asyncio.wait(pending, timeout=1)
