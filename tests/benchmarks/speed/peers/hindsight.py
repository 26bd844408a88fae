"""Hindsight over HTTP, on PostgreSQL with pgvector, with no chat model and no reranker."""

import time
from contextlib import ExitStack, closing

from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.peers.installed import LIMITS
from tests.benchmarks.speed.timing import Connection, median, since
from tests.support.deployment import Process
from tests.support.services import Postgres
from tests.support.waiting import accepts, free_port, until

MEMORIES = "/v1/default/banks/team/memories"
_BATCH = 50
# About ten entries, as many as a search of Hardwon returns.
_RECALL = {"budget": "low", "max_tokens": 1500}


def measure(peer, note):
    with ExitStack() as stack:
        postgres = stack.enter_context(closing(Postgres(durable=True, programs=peer.postgres)))
        database, port = postgres.new_database(), free_port()
        settings = {
            "DATABASE_URL": database,
            "EMBEDDINGS_OPENAI_API_KEY": "unused",
            "EMBEDDINGS_OPENAI_BASE_URL": peer.embeddings.url,
            "EMBEDDINGS_OPENAI_MODEL": "minilm",
            "EMBEDDINGS_PROVIDER": "openai",
            "LLM_PROVIDER": "none",
            "LOG_LEVEL": "warning",
            "RERANKER_PROVIDER": "rrf",
        }
        environment = peer.environment | {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
        command = [peer.program("hindsight-api"), "--host", "127.0.0.1", "--port", str(port)]
        started, server = time.perf_counter(), Process(command, environment, peer.home / "log")
        stack.callback(server.stop)
        until(lambda: server.process.poll() is not None or accepts(port), 600, "Hindsight")
        assert accepts(port), server.log[-3000:]
        note("start", since(started))
        send = stack.enter_context(closing(Connection(f"http://127.0.0.1:{port}"))).send

        def retain(entries):
            assert send(MEMORIES, {"items": [{"content": corpus.whole_text(each)} for each in entries]})["success"]

        def recall(query):
            assert send(f"{MEMORIES}/recall", {"query": query, **_RECALL})["results"]

        for start in range(0, peer.size, _BATCH):
            retain(peer.entries[start : start + _BATCH])
        postgres.analyse(database)
        ids = [each["id"] for each in send(f"{MEMORIES}/list?limit=100")["items"]]
        note("read", median(send, lambda: f"{MEMORIES}/{corpus.chance.choice(ids)}", **LIMITS))
        note("search", median(recall, corpus.query, **LIMITS))
        note("list 50", median(send, lambda: f"{MEMORIES}/list?limit=50", **LIMITS))
        note("write", median(retain, lambda: [corpus.new_entry()], **LIMITS))
