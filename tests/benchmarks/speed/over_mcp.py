"""A run's tool calls with the official client: over stdio through the bridge, and over HTTP."""

from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal

from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.over_graphql import RUN_WRITES
from tests.benchmarks.speed.timing import SKIPPED, median, once
from tests.support.api import Refused
from tests.support.mcp_clients import connect

ROUTES = {"stdio": "bridge-session", "HTTP": "http-stateless"}


@contextmanager
def blocking(connection):
    """Yields what an asynchronous context gives, and a function that awaits a coroutine beside it."""
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(connection) as given:
        yield given, lambda coroutine: portal.call(lambda: coroutine)


def measure(base, note):
    for name, route in ROUTES.items():
        _measure(base, route, lambda measure, value, name=name: note(f"{measure}, {name}", value))


def _measure(base, route, note):
    def call(verb):
        def calling(arguments):
            try:
                return wait(agent.call(verb, **arguments))
            except Refused as refused:
                if refused.code != "SIMILAR_EXISTS":
                    raise
                return SKIPPED

        return calling

    def greet():
        with blocking(connect(api, route)) as (agent, wait):
            wait(agent.tools())

    api = base.team.run()
    greet()
    note("connect, list the tools and leave", once(greet))
    with blocking(connect(api, route)) as (agent, wait):
        note("read", median(call("read"), lambda: {"name": f"e{corpus.chance.randrange(base.size)}"}))
        note("search", median(call("list"), lambda: {"query": corpus.query()}))
        note("list 50", median(call("list"), lambda: {"limit": 50}))
        note("write", median(call("write"), lambda: {"type": "fact", **corpus.new_entry()}, most=RUN_WRITES))
