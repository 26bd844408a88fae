"""Many callers at once, and searches beside heavy work. All traffic goes to the benchmark's own server."""

import asyncio
import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from datetime import datetime
from urllib.parse import urlsplit

import uvloop
from websockets.asyncio.client import connect

from tests.benchmarks.speed import corpus, passes, requests
from tests.benchmarks.speed.timing import Connection, once, p95, since
from tests.support.retrieval import embedded

AGENTS, SECONDS, SUBSCRIBERS, ROUNDS, IMPORTED = 200, 8, 1000, 5, 10_000
_REQUESTS_EACH = 100
_PAUSE, _MOST_SEARCHES = 0.01, 20_000
_MIX = [requests.write, requests.briefing, requests.newest]
_MIX += [requests.read] * 3 + [requests.search] * 2 + [requests.recall_by_path] * 2
_SUBSCRIPTION = "subscription { passNotifications { id cursor pass { id state finishedAt } } }"


def crowd(base, note):
    """Runs, each with its own token and connection, that send the next request as soon as they have an answer."""
    scripts = [_script(base, base.team.run()) for _ in range(AGENTS)]
    times, failures = [], []

    async def agent(script, deadline):
        address = urlsplit(base.deployment.url)
        reader, writer = await asyncio.open_connection(address.hostname, address.port)
        with closing(writer):
            for request in script:
                if (start := time.perf_counter()) > deadline:
                    return
                writer.write(request)
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
                times.append(since(start))
                if not body.startswith(b'{"data"') or re.search(rb'"errors":|"code":"(?!SIMILAR_EXISTS)', body):
                    failures.append(body)

    async def everyone():
        async with asyncio.timeout(SECONDS + 60):
            await asyncio.gather(*(agent(script, time.perf_counter() + SECONDS) for script in scripts))

    taken = once(lambda: uvloop.run(everyone()))
    note(f"{AGENTS} agents: requests a second", len(times) / taken * 1000, "")
    note(f"{AGENTS} agents: p95", p95(times))
    note(f"{AGENTS} agents: errors", len(failures), "")
    assert not failures, failures[0]


def _script(base, api):
    """Made beforehand, since the load's generator shares the cores with the server."""
    headers = api.headers | {"Host": urlsplit(api.url).netloc, "Content-Type": "application/json"}
    head = "POST /graphql HTTP/1.1\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    mix = random.sample(_MIX, len(_MIX)) * (_REQUESTS_EACH // len(_MIX))
    bodies = (json.dumps(request(base)) for request in mix)
    return [f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode() for body in bodies]


def subscribers(base, note):
    team = base.team

    async def subscribe(stack):
        address = team.owner.url.replace("http", "ws", 1) + "/graphql"
        socket = await stack.enter_async_context(connect(address, subprotocols=["graphql-transport-ws"], proxy=None))
        await socket.send(json.dumps({"type": "connection_init", "payload": team.owner.headers}))
        await socket.recv()
        await socket.send(json.dumps({"id": "1", "type": "subscribe", "payload": {"query": _SUBSCRIPTION}}))
        return socket

    async def arrival(socket):
        return await socket.recv(), time.time()

    async def rounds():
        async with asyncio.timeout(300), AsyncExitStack() as stack:
            sockets = [await subscribe(stack) for _ in range(SUBSCRIBERS)]
            # The protocol doesn't acknowledge a subscription.
            await asyncio.sleep(1)
            arrivals = []
            for _ in range(ROUNDS):
                starting = asyncio.to_thread(team.owner.mutate, "passStart", projectId=team.project["id"])
                arrivals += (await asyncio.gather(starting, *map(arrival, sockets)))[1:]
            return arrivals

    def delay(message, arrived):
        ended = json.loads(message)["payload"]["data"]["passNotifications"]["pass"]["finishedAt"]
        return (arrived - datetime.fromisoformat(ended).timestamp()) * 1000

    note(f"a pass's end to {SUBSCRIBERS:,} subscribers: p95", p95([delay(*each) for each in uvloop.run(rounds())]))


def beside_work(base, note):
    def searches_during(work):
        times = []
        with ThreadPoolExecutor(1) as thread, closing(Connection(agent.url, agent.headers)) as connection:
            working = thread.submit(work)
            while not working.done() and len(times) < _MOST_SEARCHES:
                request = requests.search(base)
                times.append(once(lambda request=request: connection.graphql(request)))
                time.sleep(_PAUSE)
        working.result()
        return p95(times)

    def learn():
        for path in sessions:
            passes.learn(base, path)

    def take_in():
        done = base.team.cli("import", guide, "--project", "other")
        assert done.returncode == 0, done.stderr

    agent, guide = base.team.assistant, base.deployment.folder / "AGENTS.md"
    guide.write_text(corpus.guide(corpus.new_entry() for _ in range(IMPORTED)))
    base.team.new_project("other")
    # The first pass loads the model's library, once in a process's life.
    passes.learn(base, passes.session(base))
    embedded(base.team.owner)
    # Made beforehand, since that would hold up the searching client, which is in this process.
    sessions = [passes.session(base) for _ in range(ROUNDS)]
    note("search p95, idle", searches_during(lambda: time.sleep(3)))
    note("search p95, during passes", searches_during(learn))
    note("search p95, during an import", searches_during(take_in))
