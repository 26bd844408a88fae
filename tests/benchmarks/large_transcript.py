"""Times reading, masking and condensing a 50 MB transcript: python -m tests.benchmarks.large_transcript"""

import json
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from hardwon.core.kinds import MaterialKind
from hardwon.secrets import warm_up
from hardwon.work.transcripts import dump_turns, load_turns, read_transcript
from hardwon_jobs.learning.digest import Source, digest, excerpts_of
from tests.support.samples import SAMPLES
from tests.support.transcripts import long_session

SIZE = 50_000_000


def repeated(pattern):
    texts = [path.read_text() for path in sorted((SAMPLES / "transcripts").glob(pattern))]
    return texts * (SIZE // sum(map(len, texts)) + 1) if texts else []


def conversation():
    """The worst case: all of it is speech, so all of it is masked and kept."""
    if SAMPLES.is_dir():
        cases = json.loads((SAMPLES / "conversations.json").read_text())["cases"]
        messages = ",\n".join(json.dumps(message) for case in cases for message in case["conversations"][0])
        yield from ("[", *[f"{messages},\n"] * (SIZE // len(messages)), messages, "]")


def measure(path):
    warm_up()
    before, start = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    with path.open("rb") as file:
        stored = dump_turns(read_transcript(file).turns)
    turns = load_turns(stored)
    digest(excerpts_of([Source(MaterialKind.TRANSCRIPT, "", turns)]), budget=150_000, room=40_000)
    extra = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return f"{len(turns):,} | {time.process_time() - start:.1f} s | {extra / 1024:.0f} MB"


def main():
    inputs = {
        "Claude Code, generated": lambda: long_session(SIZE, ["Never this.", "Never that.", "Never the other."]),
        "Claude Code, real sessions repeated": lambda: repeated("claude-code/*.jsonl"),
        "Codex, real sessions repeated": lambda: repeated("codex/*.jsonl"),
        "A JSON list of messages, all speech": conversation,
    }
    print("| Transcript | Size | Turns | CPU time | Extra memory |\n|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        path = Path(folder, "transcript")
        for name, chunks in inputs.items():
            with path.open("w") as file:
                file.writelines(chunks())
            if size := path.stat().st_size:
                # A process of its own, since a peak of memory never comes down.
                with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                    print(f"| {name} | {size / 1e6:.0f} MB | {pool.submit(measure, path).result()} |", flush=True)


if __name__ == "__main__":
    main()
