"""Lets requests go ahead of long loops, on the event loop and in threads, which share one interpreter with them."""

import asyncio
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_SLICE_SECONDS = 0.0003
_PAUSE_SECONDS = 0.002
# All that most requests need. One that takes longer may be waiting for the very loop that pauses for it.
_RIGHT_OF_WAY_SECONDS = 0.01

_own_request = ContextVar("own_request", default=0.0)
_latest_request = _resumed = _paused_until = _earned_until = 0.0


def note_request() -> None:
    global _latest_request
    _latest_request = time.perf_counter()
    _own_request.set(_latest_request)


def note_answer() -> None:
    global _latest_request
    if _latest_request == _own_request.get():
        _latest_request = 0.0


async def give_way() -> None:
    """For each step of a long loop on the event loop."""
    global _resumed
    if time.perf_counter() - _resumed > _SLICE_SECONDS:
        await asyncio.sleep(_pause())
        _resumed = time.perf_counter()


def giving_way(items: Iterable[T]) -> Iterator[T]:
    """For a long loop in a thread."""
    for item in items:
        if _latest_request and (seconds := _pause()):
            time.sleep(seconds)
        yield item


def stand_back() -> None:
    """Lowers the priority of this thread and those that it starts. Elsewhere it would lower the whole process's."""
    if sys.platform == "linux":
        with suppress(OSError):  # a sandbox may forbid it
            os.nice(5)


def _pause() -> float:
    """A pause is earned by twice its length, so steady traffic at most halves a loop's speed."""
    global _paused_until, _earned_until
    moment = time.perf_counter()
    if _latest_request <= max(_own_request.get(), moment - _RIGHT_OF_WAY_SECONDS):
        return 0
    if _paused_until <= moment and _earned_until < moment:
        _earned_until = max(_earned_until, moment - 2 * _RIGHT_OF_WAY_SECONDS) + 2 * _PAUSE_SECONDS
        _paused_until = moment + _PAUSE_SECONDS
    return max(_paused_until - moment, 0)
