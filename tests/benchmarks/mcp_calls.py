"""Times a run's tool calls with the official client, over each route, with the default embedding model.

python -m tests.benchmarks.mcp_calls [--postgres] [--sizes 1000 10000]

Each cell is the median in milliseconds and, in brackets, the server's processor time for one call.
"""

import argparse
import asyncio
import itertools
import statistics
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil

from tests.benchmarks.retrieval import chance, grow, restart, words
from tests.support.api import Refused
from tests.support.deployment import Deployment
from tests.support.mcp_clients import ROUTES, connect
from tests.support.retrieval import DEFAULT_MODEL
from tests.support.services import Postgres
from tests.support.team import Team

# A run may change 50 entries.
WRITES, READS = 45, 200

_numbers = itertools.count()


def new_entry():
    text = {"title": words(7)[:120], "description": words(15)[:300], "body": f"{words(30)}. {words(30)}."}
    return {"type": "fact", "name": f"w{next(_numbers)}", **text}


async def timed(server, agent, verb, arguments, samples):
    times, before = [], sum(server.cpu_times()[:2])
    for _ in range(samples):
        given, started = arguments(), time.perf_counter()
        # Now and then the policy refuses a drawn text, and that is no write to time.
        with suppress(Refused):
            await agent.call(verb, **given)
            times.append(time.perf_counter() - started)
    assert len(times) > 0.8 * samples
    return f"{statistics.median(times) * 1000:.1f} ({(sum(server.cpu_times()[:2]) - before) / samples * 1000:.1f})"


async def measure(team, size, route):
    server, api = psutil.Process(team.deployment.server.process.pid), team.run()
    started = time.perf_counter()
    async with connect(api, route) as agent:
        await agent.tools()
        start = time.perf_counter() - started
        calls = [
            ("write", new_entry, WRITES),
            ("read", lambda: {"name": f"e{chance.randrange(size)}"}, READS),
            ("list", lambda: {"query": words(6)}, READS),
            ("list", dict, READS),
        ]
        cells = [await timed(server, agent, *call) for call in calls]
    print(f"| {size:,} | {route} | {' | '.join(cells)} | {start * 1000:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(closing(Postgres(durable=True))) if options.postgres else None
        deployment = stack.enter_context(closing(Deployment(folder, postgres))).start()
        team = Team(deployment)
        print("| Entries | Route | Write | Read | Search | List 50 | Connect |\n" + "|---" * 7 + "|")
        for before, size in itertools.pairwise([0, *options.sizes]):
            restart(team, "off")
            grow(team, range(before, size))
            restart(team, DEFAULT_MODEL["HARDWON_EMBEDDING_MODEL"])
            team.platform.url = deployment.url
            for route in ROUTES:
                asyncio.run(measure(team, size, route))


if __name__ == "__main__":
    main()
