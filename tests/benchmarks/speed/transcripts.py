"""Reading, masking and condensing a 50 MB transcript, in a real server."""

import json
import re
import time
from pathlib import Path

from tests.benchmarks.speed import corpus, passes
from tests.benchmarks.speed.base import new_base
from tests.benchmarks.speed.timing import since
from tests.support.model import Hold
from tests.support.samples import SAMPLES
from tests.support.transcripts import long_session

SIZE = 50_000_000


def _repeated(pattern):
    texts = [path.read_text() for path in sorted((SAMPLES / "transcripts").glob(pattern))]
    return texts * (SIZE // sum(map(len, texts)) + 1) if texts else []


def _conversation():
    """The worst case: all of it is speech, so all of it is masked and kept."""
    size, count = 0, 0
    while size < SIZE:
        message = {"role": ("user", "assistant")[count % 2], "content": corpus.prose(corpus.chance.randint(1, 5))}
        text = ("[" if not count else ",\n") + json.dumps(message)
        size, count = size + len(text), count + 1
        yield text
    yield "]"


KINDS = {
    "Claude Code, generated": lambda: long_session(SIZE, ["Never this.", "Never that.", "Never the other."]),
    "Claude Code, real sessions repeated": lambda: _repeated("claude-code/*.jsonl"),
    "Codex, real sessions repeated": lambda: _repeated("codex/*.jsonl"),
    "a JSON list of messages": _conversation,
}


def _megabytes(base, name):
    status = Path(f"/proc/{base.deployment.server.process.pid}/status").read_text()
    return int(re.search(rf"{name}:\s+(\d+)", status)[1]) / 1000


def _until_the_model_is_asked(base, content):
    # The first pass loads the model's library, once in a process's life.
    passes.learn(base, passes.session(base, 100_000))
    base.model.answer(held := Hold())
    task, before, start = base.team.task(), _megabytes(base, "VmRSS"), time.perf_counter()
    base.team.platform.upload(task, content).raise_for_status()
    base.team.platform.mutate("taskEnd", id=task["id"], outcome="MERGED")
    assert held.reached.wait(120)
    taken, extra = since(start), _megabytes(base, "VmHWM") - before
    held.release.set()
    return taken, extra


def measure(figures):
    for kind, chunks in KINDS.items():
        if content := "".join(chunks()).encode():
            # A server of its own, since a peak of memory never comes down.
            with (
                figures.taking("Transcripts", "Time") as time_taken,
                figures.taking("Transcripts", "Extra memory") as memory,
                new_base("sqlite") as base,
            ):
                taken, extra = _until_the_model_is_asked(base, content)
                time_taken(kind, taken)
                memory(kind, extra, "MB")
