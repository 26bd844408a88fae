"""The two kinds of embedding model: an ONNX file run here, and an OpenAI-compatible endpoint. Both block."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from hardwon.retrieval.vectors import Vector

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MOST_TOKENS = 256
_TOO_MUCH = (400, 413, 422)
_ALWAYS_FITS = 100


class Encoder(Protocol):
    batch: int
    remote: bool

    def encode(self, texts: Sequence[str], seconds: float) -> list[Vector]: ...


class LocalEncoder:
    """`name` is a Hugging Face repository, or a folder laid out like one."""

    batch, remote = 16, False

    def __init__(self, name: str) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(str(_find(name, ("tokenizer.json",))))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Requests run side by side instead: a pool inside the model would spin on the cores that they need.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(_find(name, _WEIGHTS), options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]

    def encode(self, texts: Sequence[str], seconds: float) -> list[Vector]:
        # One at a time: a quantised model's result depends on the rest of its batch, and padding costs as text does.
        return [self._encode(text) for text in texts]

    def _encode(self, text: str) -> Vector:
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        vector: Vector = output.mean(axis=0) if output.ndim > 1 else output
        return vector


class RemoteEncoder:
    batch, remote = 32, True

    def __init__(self, name: str, base_url: str, api_key: str | None) -> None:
        import httpx

        self._name = name
        self._http = httpx.Client(base_url=base_url, headers={"Authorization": f"Bearer {api_key}"} if api_key else {})

    def encode(self, texts: Sequence[str], seconds: float) -> list[Vector]:
        response = self._http.post("embeddings", json={"model": self._name, "input": texts}, timeout=seconds)
        if response.status_code in _TOO_MUCH:
            # Endpoints limit a request's texts and tokens, and don't say how. One long entry must not stop the rest.
            if len(texts) > 1:
                return [self.encode([text], seconds)[0] for text in texts]
            if len(texts[0]) > _ALWAYS_FITS:
                return self.encode([texts[0][: len(texts[0]) // 2]], seconds)
        if not response.is_success:
            raise OSError(f"the endpoint answered {response.status_code} {response.reason_phrase}")
        items = sorted(response.json()["data"], key=lambda item: item.get("index", 0))
        vectors = np.array([item["embedding"] for item in items], np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size or not np.isfinite(vectors).all():
            raise ValueError("the endpoint did not answer with one vector for each text")
        return list(vectors)


def _find(name: str, files: Sequence[str]) -> Path:
    """The first of `files` that the model has. One that is already on disk is used without asking the network."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        for file in files:
            if (folder / file).is_file():
                return folder / file
    else:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import RemoteEntryNotFoundError

        for file in files:
            if isinstance(cached := try_to_load_from_cache(name, file), str):
                return Path(cached)
        for file in files:
            try:
                return Path(hf_hub_download(name, file))
            except RemoteEntryNotFoundError:
                continue
    raise FileNotFoundError(f"{name} has no {' or '.join(files)}")
