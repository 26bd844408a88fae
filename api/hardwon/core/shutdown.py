"""An orderly end: a signal asks the process to take nothing new, and what is under way has a while to finish."""

import asyncio
import faulthandler
import signal
from collections.abc import Awaitable
from contextlib import suppress

from hardwon.core import background
from hardwon.settings import settings

_CLOSING_SECONDS = 20

asked = asyncio.Event()
overdue = asyncio.Event()


def on_signals() -> None:
    """Ctrl+C, pressed again, ends the wait."""
    loop = asyncio.get_running_loop()

    def ask(number: int) -> None:
        if asked.is_set() and number == signal.SIGINT:
            overdue.set()
        if not asked.is_set():
            # Whatever hangs, the process ends, and prints where it was. No committed work is lost by that.
            faulthandler.dump_traceback_later(settings().drain_seconds + _CLOSING_SECONDS, exit=True)
        asked.set()
        loop.call_later(settings().drain_seconds, overdue.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, ask, number)


async def until(event: asyncio.Event, work: Awaitable[object], spare: float = 0) -> bool:
    """Runs `work`, and cancels it `spare` seconds after the event. True if it got to its end."""
    task, waiting = asyncio.ensure_future(work), asyncio.create_task(event.wait())
    try:
        await asyncio.wait([task, waiting], return_when=asyncio.FIRST_COMPLETED)
        await asyncio.wait([task], timeout=spare)
    finally:
        await background.cancel([task, waiting])
    with suppress(asyncio.CancelledError):
        task.result()
    return not task.cancelled()
