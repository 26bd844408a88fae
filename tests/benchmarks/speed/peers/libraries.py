"""mem0 and LangGraph's store, which are libraries: `inside.py` calls them in their own Python."""

import json
from pathlib import Path

from tests.benchmarks.speed import corpus, vectors
from tests.benchmarks.speed.peers.installed import LIMITS
from tests.support.samples import ROOT


def measure(library, peer, note):
    def inside(**job):
        script = Path(__file__).with_name("inside.py")
        return peer.run("python", "-P", script, library, input=json.dumps(job), PYTHONPATH=str(ROOT))

    def fill():
        texts = [corpus.whole_text(each) for each in peer.entries]
        inside(fill=texts[: vectors.REAL])
        peer.embeddings.drawing = True
        try:
            inside(fill=texts[vectors.REAL :])
        finally:
            peer.embeddings.drawing = False

    peer.filled(fill)
    samples = range(LIMITS["most"] + 1)
    texts, queries = [corpus.whole_text(corpus.new_entry()) for _ in samples], [corpus.query() for _ in samples]
    for name, value in json.loads(inside(texts=texts, queries=queries, limits=LIMITS).splitlines()[-1]).items():
        note(name, value)
