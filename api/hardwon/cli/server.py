"""The commands that run the server and its worker."""

import asyncio
import signal
import socket
from contextlib import AsyncExitStack
from typing import Annotated

import typer
import uvicorn

from hardwon import runtime
from hardwon.app import create_app
from hardwon.cli.greeting import greet
from hardwon.cli.output import say
from hardwon.cli.storage import run
from hardwon.core import logs
from hardwon.core.errors import invalid
from hardwon.demo import open_demo
from hardwon.settings import settings
from hardwon_jobs.worker import working

_DRAIN_SECONDS = 5


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port; 0 picks a free one.")] = 8420,
    demo: Annotated[bool, typer.Option("--demo", help="Add an organisation of sample data, and a link to it.")] = False,
) -> None:
    """Run the server. It runs the worker too, unless HARDWON_REDIS_URL is set."""
    logs.configure()
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise invalid(f"Can't listen on {host}, port {port}: {error.strerror}. Choose another with --port.") from None
    with listener:
        run(_serve(listener, host, demo))


async def _serve(listener: socket.socket, host: str, demo: bool) -> None:
    config = uvicorn.Config(
        create_app(host),
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=settings().limit_request_bytes,
        timeout_keep_alive=75,
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    server = uvicorn.Server(config)
    # Uvicorn raises the signal again once it has stopped, which would end the process before storage is closed.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(runtime.running())
        if settings().redis_url is None:
            await stack.enter_async_context(working())
        await greet(host, listener.getsockname()[1], await open_demo() if demo else None)
        await server.serve([listener])


def worker() -> None:
    """Run passes and deliveries beside a server that uses Redis."""
    logs.configure()
    if settings().redis_url is None:
        raise invalid("A separate worker needs HARDWON_REDIS_URL. Without it, `hardwon serve` runs passes itself.")
    run(_work())


async def _work() -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with runtime.running(), working():
        say(f"Hardwon's worker is ready. Model: {settings().model or 'none'}")
        await stop.wait()
