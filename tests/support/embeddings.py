"""A scripted embedding model behind a real OpenAI-compatible endpoint on loopback."""

import json
import re
import threading
import zlib

import numpy as np

from tests.support.loopback import Handler, Listener

SYNONYMS = {"automobile": "car", "parked": "kept", "garage": "shed"}


class ScriptedEmbeddings:
    """A text's vector is the sum of one fixed random vector for each of its words. Synonyms share theirs."""

    def __init__(self):
        self.dimensions = 256
        self.offset = 0.0  # Added to every dimension, as in models to which all texts look much alike.
        self.status = 200
        self.longest = None  # A longer text gets a 413.
        self.texts = []
        self.keys = set()
        self.open = threading.Event()
        self.open.set()
        self._server = Listener(_Handler, self)
        self.url = f"{self._server.url}/v1"
        self.environment = {"HARDWON_EMBEDDING_MODEL": "compatible:words", "HARDWON_EMBEDDING_BASE_URL": self.url}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.open.set()
        self._server.close()

    def vector(self, text):
        seeds = {zlib.crc32(SYNONYMS.get(word, word).encode()) for word in re.findall(r"\w+", text.lower())} or {0}
        total = sum(np.random.default_rng(seed).normal(size=self.dimensions) for seed in seeds)
        return (total / np.linalg.norm(total) + self.offset).tolist()


class _Handler(Handler):
    def do_POST(self):
        model = self.server.owner
        texts = json.loads(self.read_body())["input"]
        model.keys.add(self.headers["authorization"])
        model.texts += texts
        model.open.wait()
        too_long = model.longest and max(map(len, texts)) > model.longest
        data = [{"index": at, "embedding": model.vector(text)} for at, text in enumerate(texts)]
        self.reply(413 if too_long else model.status, json.dumps({"data": data[::-1]}).encode())
