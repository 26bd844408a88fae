"""Basic Memory over MCP on stdio, with the client that Hardwon is timed with."""

import time

import psutil
from mcp import Client, StdioServerParameters

from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.over_mcp import blocking
from tests.benchmarks.speed.peers.installed import LIMITS
from tests.benchmarks.speed.timing import SKIPPED, median, since
from tests.support.waiting import until


def measure(peer, note):
    notes = peer.home / "basic-memory" / "notes"
    settings = {
        "HOME": str(notes.parent),
        "SEMANTIC_EMBEDDING_API_BASE": peer.embeddings.url,
        "SEMANTIC_EMBEDDING_DIMENSIONS": "384",
        "SEMANTIC_EMBEDDING_MODEL": "minilm",
        "SEMANTIC_EMBEDDING_PROVIDER": "openai",
        "SEMANTIC_SEARCH_ENABLED": "true",
    }
    peer.environment |= {f"BASIC_MEMORY_{name}": value for name, value in settings.items()}

    def fill():
        notes.mkdir(parents=True)
        for each in peer.entries:
            (notes / f"{each['name']}.md").write_text(corpus.whole_text(each))
        peer.run("basic-memory", "reindex")

    def tool(name, expected):
        def call(arguments):
            result = wait(client.call_tool(name, arguments))
            assert not result.is_error, result
            # Now and then a search finds nothing.
            return None if expected in result.content[0].text else SKIPPED

        return call

    def new_note():
        entry = corpus.new_entry()
        return {"title": entry["name"], "content": corpus.whole_text(entry), "directory": "notes"}

    peer.filled(fill)
    names = [each["name"] for each in peer.entries]
    server = StdioServerParameters(command=peer.program("basic-memory"), args=["mcp"], env=peer.environment)
    started = time.perf_counter()
    with blocking(Client(server, mode="legacy", cache=None)) as (client, wait):
        wait(client.list_tools())
        note("start", since(started))
        # It looks over its files after a start, which is no part of a call's cost.
        until(_children_are_idle, 600)
        calls = {
            "read": (
                tool("read_note", "change"),
                lambda: {"identifier": f"notes/{corpus.chance.choice(names)}"},
            ),
            "search": (tool("search_notes", "notes/e"), lambda: {"query": corpus.query()}),
            "list 50": (tool("list_directory", ".md"), lambda: {"dir_name": "/notes", "page_size": 50}),
            "write": (tool("write_note", "Created"), new_note),
        }
        for name, (call, arguments) in calls.items():
            note(name, median(call, arguments, **LIMITS))


def _children_are_idle():
    def spent():
        return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))

    before = spent()
    time.sleep(1)
    return spent() - before < 0.03
