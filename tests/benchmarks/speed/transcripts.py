"""Reading, masking and condensing a 50 MB transcript."""

import gc
import json
import re
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from hardwon.cli import GC_THRESHOLD
from hardwon.core.kinds import MaterialKind
from hardwon.secrets import warm_up
from hardwon.work.transcripts import load_turns, read_transcript, stored_lines
from hardwon_jobs.learning.digest import Source, digest, excerpts_of
from tests.benchmarks.speed import corpus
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


def _megabytes(name):
    # Not `getrusage`, whose peak a new process inherits from its parent.
    return int(re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def _condense(path):
    # As the `hardwon` command does.
    gc.set_threshold(GC_THRESHOLD)
    warm_up()
    before, start = _megabytes("VmRSS"), time.process_time()
    with path.open("rb") as file:
        stored = "\n".join(stored_lines(read_transcript(file)))
    digest(excerpts_of([Source(MaterialKind.TRANSCRIPT, "", load_turns(stored))]), budget=150_000, room=40_000)
    return (time.process_time() - start) * 1000, _megabytes("VmHWM") - before


def measure(figures):
    with TemporaryDirectory() as folder:
        path = Path(folder, "transcript")
        for kind, chunks in KINDS.items():
            with path.open("w") as file:
                file.writelines(chunks())
            if path.stat().st_size:
                # A process of its own, since a peak of memory never comes down.
                with (
                    figures.taking("Transcripts", "CPU time") as time_taken,
                    figures.taking("Transcripts", "Extra memory") as memory,
                    ProcessPoolExecutor(1, get_context("spawn")) as pool,
                ):
                    taken, extra = pool.submit(_condense, path).result()
                    time_taken(kind, taken)
                    memory(kind, extra, "MB")
