"""The commands that run the server and its worker."""

import socket
from contextlib import AbstractContextManager, AsyncExitStack, nullcontext
from typing import Annotated

import typer
import uvicorn

from hardwon import runtime
from hardwon.app import create_app
from hardwon.cli.greeting import greet
from hardwon.cli.output import say
from hardwon.cli.storage import run
from hardwon.core import background, logs, shutdown
from hardwon.core.errors import invalid
from hardwon.core.pacing import stand_back
from hardwon.demo import open_demo
from hardwon.settings import settings
from hardwon_jobs.worker import working


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """Uvicorn would raise the signal again once it has stopped, and end the process before storage is closed."""
        return nullcontext()

    async def follow_shutdown(self) -> None:
        await shutdown.asked.wait()
        self.should_exit = True
        await shutdown.overdue.wait()
        for request in self.server_state.tasks:
            request.cancel()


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
        cause = str(error.strerror).partition(" (while")[0]
        raise invalid(f"Can't listen on {host}, port {port}: {cause}. Choose another with --port.") from None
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
        timeout_graceful_shutdown=settings().drain_seconds,
    )
    server = _Server(config)
    shutdown.on_signals()
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(runtime.running())
        if settings().redis_url is None:
            await stack.enter_async_context(working())
        await greet(host, listener.getsockname()[1], await open_demo() if demo else None)
        async with background.alongside(server.follow_shutdown()):
            await server.serve([listener])


def worker() -> None:
    """Run passes and deliveries beside a server that uses Redis."""
    logs.configure()
    if settings().redis_url is None:
        raise invalid("A separate worker needs HARDWON_REDIS_URL. Without it, `hardwon serve` runs passes itself.")
    # Beside a server, requests come first.
    stand_back()
    run(_work())


async def _work() -> None:
    shutdown.on_signals()
    async with runtime.running(), working():
        say(f"Hardwon's worker is ready. Model: {settings().model or 'none'}")
        await shutdown.asked.wait()
