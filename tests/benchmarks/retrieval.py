"""Times search, the briefing and recall over HTTP, with the default embedding model, as one project grows.

python -m tests.benchmarks.retrieval [--postgres] [--sizes 100 10000 100000]

The text is drawn from the docstrings of Python's standard library. The entries' vectors are random, since computing
100,000 takes ten minutes and their values don't affect the time. Every query is new, and is really embedded.
"""

import argparse
import http.client
import json
import random
import re
import statistics
import sysconfig
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from hardwon.retrieval.meaning import Passage
from tests.benchmarks.tables import print_by_size
from tests.support.deployment import Deployment
from tests.support.retrieval import DEFAULT_MODEL, embedded, fill
from tests.support.services import Postgres
from tests.support.team import Team

SAMPLES = 150
DIMENSIONS = 384
SEARCH = "query($q: String!) { search(query: $q) { score entry { id name title description } } }"
TYPING = "query($q: String!) { entrySearch(query: $q) { entry { id name title description } } }"
BRIEFING = "query($size: Int!) { briefing(maxCharacters: $size) { text omitted } }"
RECALL = "query($s: SituationInput!) { recallText(situation: $s) { text entryIds } }"

chance = random.Random(1)
sources = (path.read_text(errors="replace") for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
WORDS = [
    word for source in sources for text in source.split('"""')[1::2] for word in re.findall(r"[A-Za-z_]{2,30}", text)
]
# Without punctuation, prose about passwords can read like one being given away.
WORDS = [word for word in WORDS if not re.search("pass|pwd|secret|token|key|credential", word.lower())]


def words(count):
    start = chance.randrange(len(WORDS) - count)
    return " ".join(WORDS[start : start + count])


def entry(number):
    made = {"name": f"e{number}", "title": words(7)[:120], "description": words(15)[:300]}
    made["body"] = f"{words(30)}. {words(30)} ({number})."
    if number % 10 == 0:
        made["triggers"] = {"paths": [f"src/part{number}/**"], "errors": [f"E{number}: {words(6)}"]}
    return made | {"upfront": number < 5}


def grow(team, numbers):
    entries = [entry(number) for number in numbers]
    ids = fill(team, entries)
    model = f"{DIMENSIONS}:{DEFAULT_MODEL['HARDWON_EMBEDDING_MODEL']}"
    rows = [
        (
            ids[each["name"]],
            model,
            Passage.of(each["title"], each["description"], each["body"]).digest(),
            chance.randbytes(DIMENSIONS),
        )
        for each in entries
        if each["name"] in ids
    ]
    for start in range(0, len(rows), 2000):
        part = rows[start : start + 2000]
        marks = ",".join(f"(${at + 1},${at + 2},${at + 3},${at + 4})" for at in range(0, 4 * len(part), 4))
        team.deployment.sql(
            f"INSERT INTO entry_vector (id, model, digest, vector) VALUES {marks}",
            *(value for row in part for value in row),
        )


def timed(server, api, query, variables, before=lambda: None):
    """The median time on one connection, and the server's mean CPU time, which other programs hardly disturb."""
    times, cpu = [], 0
    embedded(api)
    with closing(http.client.HTTPConnection(api.url.removeprefix("http://"))) as connection:
        for _ in range(SAMPLES):
            before()
            body = json.dumps({"query": query, "variables": variables()}).encode()
            cpu -= sum(server.cpu_times()[:2])
            start = time.perf_counter()
            connection.request("POST", "/graphql", body, api.headers | {"Content-Type": "application/json"})
            answer = connection.getresponse().read()
            times.append(time.perf_counter() - start)
            cpu += sum(server.cpu_times()[:2])
            assert "errors" not in json.loads(answer), answer
    return f"{statistics.median(times) * 1000:.1f} ms ({cpu / SAMPLES * 1000:.1f})"


def measure(team, size):
    agent, server = team.assistant, psutil.Process(team.deployment.server.process.pid)

    def write():
        team.write(**entry(chance.randrange(10**9) * 10 + 11))

    def failure():
        return {"s": {"output": f"{words(150)}\nE{chance.randrange(size)}: {words(6)}"}}

    return {
        "search": timed(server, agent, SEARCH, lambda: {"q": words(8)}),
        "search straight after a write": timed(server, agent, SEARCH, lambda: {"q": words(8)}, write),
        "search as you type, 50 hits": timed(server, team.owner, TYPING, lambda: {"q": words(2)[:-1]}),
        "briefing, 10,000 characters": timed(server, agent, BRIEFING, lambda: {"size": 10_000}),
        "the same after a write": timed(server, agent, BRIEFING, lambda: {"size": 10_000}, write),
        "recall by path": timed(
            server, agent, RECALL, lambda: {"s": {"paths": [f"src/part{chance.randrange(size // 10) * 10}/a.py"]}}
        ),
        "recall by error": timed(server, agent, RECALL, failure),
        "recall by prompt": timed(server, agent, RECALL, lambda: {"s": {"prompt": words(40)}}),
        "resident memory": f"{server.memory_info().rss / 1e6:.0f} MB",
    }


def restart(team, model):
    apis = [team.owner, team.assistant]
    team.deployment.stop()
    team.deployment.environment["HARDWON_EMBEDDING_MODEL"] = model
    start = time.perf_counter()
    team.deployment.start_server()
    for api in apis:
        api.url = team.deployment.url
    ready = time.perf_counter() - start
    embedded(team.owner, 600)
    return {"start to ready": f"{ready:.1f} s", "start to a full index": f"{time.perf_counter() - start:.1f} s"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000, 100_000])
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(closing(Postgres(durable=True))) if arguments.postgres else None
        team = Team(stack.enter_context(closing(Deployment(folder, postgres))).start())
        columns = []
        for done, size in zip([0, *arguments.sizes], arguments.sizes, strict=False):
            restart(team, "off")
            grow(team, range(done, size))
            starting = restart(team, DEFAULT_MODEL["HARDWON_EMBEDDING_MODEL"])
            columns.append(measure(team, size) | starting)
    print_by_size("Entries", arguments.sizes, columns)


if __name__ == "__main__":
    main()
