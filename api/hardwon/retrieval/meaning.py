"""A loaded embedding model, with what a few probe sentences reveal about it. Its methods block."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import regex

from hardwon.core.text import storable
from hardwon.retrieval.encoders import Encoder
from hardwon.retrieval.keywords import Scores
from hardwon.retrieval.vectors import Vector, unit
from hardwon.secrets import mask

_ENGLISH = (
    "The database refuses new connections at night.",
    "Invoices are rounded to whole cents.",
    "The button is too small on a phone.",
    "Ask a colleague to review the translation.",
)
_RUSSIAN = (
    "Ночью база данных отклоняет новые подключения.",
    "Счета округляются до целых центов.",
    "На телефоне кнопка слишком маленькая.",
    "Попросите коллегу проверить перевод.",
)
_LATIN = regex.compile(r"\p{Latin}+")
# A pair of Han or kana characters is about a word.
_OTHER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]{1,2}|[\p{L}--\p{Latin}][[\p{L}\p{M}]--\p{Latin}]*", regex.V1)
_MOST_CHARACTERS = 2000
_TITLE_WEIGHT = 0.4
_PROBE_SECONDS = 60.0


@dataclass(frozen=True, slots=True)
class Passage:
    """What is embedded of an entry."""

    title: str
    text: str

    @classmethod
    def of(cls, title: str, description: str, body: str) -> "Passage":
        # A description is often the title or the body's opening again, and would crowd the body out.
        repeated = description == title or body.startswith(description.rstrip(".… "))
        return cls(title, "\n".join([title, body] if repeated else [title, description, body])[:_MOST_CHARACTERS])

    def digest(self) -> int:
        return int.from_bytes(blake2b(storable(self.text).encode(), digest_size=8).digest(), signed=True)


class Meaning:
    def __init__(self, name: str, encoder: Encoder) -> None:
        self._encoder = encoder
        self.batch = encoder.batch
        probes = np.array([unit(each) for each in encoder.encode(_ENGLISH + _RUSSIAN, _PROBE_SECONDS)])
        english, russian = np.split(probes, 2)
        others = ~np.eye(len(english), dtype=bool)
        self.dimensions: int = probes.shape[1]
        self.key = f"{self.dimensions}:{name}"
        """Vectors can be compared only with those that have the same key."""
        self._unrelated = float(np.clip((english @ english.T)[others].mean(), 0, 0.95))
        across = self.closeness(english @ russian.T)
        self.multilingual = bool(across.diagonal().mean() - across[others].mean() > 0.2)

    def closeness(self, cosines: Scores) -> Scores:
        """Cosines on a scale where unrelated texts score 0. For some models they score 0.7."""
        return (cosines - self._unrelated) / (1 - self._unrelated)

    def reads(self, text: str) -> bool:
        """To an English model all Russian texts are alike, so its opinion of them is worse than none."""
        if self.multilingual or text.isascii():
            return bool(text.strip())
        text = text[:_MOST_CHARACTERS]
        return len(_LATIN.findall(text)) > 2 * len(_OTHER.findall(text))

    def of_query(self, text: str, seconds: float) -> Vector:
        # Entries hold no secrets, but a prompt may.
        text = mask(text) if self._encoder.remote else text
        return self._encode([text[:_MOST_CHARACTERS]], seconds)[0]

    def of_passages(self, passages: Sequence[Passage], seconds: float) -> list[Vector]:
        texts = list({text for each in passages for text in (each.title, each.text) if self.reads(text)})
        known = dict(zip(texts, self._encode(texts, seconds), strict=True))
        return [self.blend(known.get(each.title), known.get(each.text)) for each in passages]

    def blend(self, title: Vector | None, text: Vector | None) -> Vector:
        """A passage's vector. The title also counts alone: it names the subject, and a long body would drown it."""
        blended = np.zeros(self.dimensions, np.float32)
        for weight, vector in ((_TITLE_WEIGHT, title), (1 - _TITLE_WEIGHT, text)):
            if vector is not None:
                blended += weight * vector
        return unit(blended)

    def _encode(self, texts: Sequence[str], seconds: float) -> list[Vector]:
        clean = [storable(text) for text in texts]
        vectors = self._encoder.encode(clean, seconds) if clean else []
        if any(len(vector) != self.dimensions for vector in vectors):
            raise ValueError("the model's vectors have changed size")
        return [unit(vector) for vector in vectors]
