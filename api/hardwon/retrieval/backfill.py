"""Gives an index's rows their vectors: the stored one where it is still right, and otherwise a new one.

Processes don't coordinate. Each looks in the database before it computes, and picks its rows at random, so two that
share a backlog mostly split it.
"""

import asyncio
import random
from collections.abc import Awaitable, Callable, Collection
from itertools import islice

from hardwon.core import sql
from hardwon.core.pacing import give_way
from hardwon.entries.models import Entry
from hardwon.retrieval.actions import store_vectors
from hardwon.retrieval.embedder import Embedder
from hardwon.retrieval.index import Index
from hardwon.retrieval.meaning import Meaning, Passage
from hardwon.retrieval.vectors import Vector, pack

_LOOKUP = 500
_FLOOD_ROWS, _FLOOD_SECONDS = 100, 1.5


async def load_known(index: Index, embedder: Embedder) -> None:
    """The vectors that need no computing: those made while their entries were being written, and stored ones."""
    while rows := list(islice(index.unchecked, _LOOKUP)):
        made = ((row, embedder.recent(index.vector_key, index.digests[row])) for row in rows)
        _put_new(index, {row: vector for row, vector in made if vector is not None})
        if rest := index.unchecked.intersection(rows):
            await _look_up(index, rest)
        await give_way()


async def fill(index: Index, embedder: Embedder, pause: Callable[[float], Awaitable[bool]]) -> None:
    """Ends when every row has a stored vector, or the model has gone. `pause` is False if someone can't wait."""
    await _store(index)
    while index.unembedded and (meaning := embedder.meaning()) and meaning.key == index.vector_key:
        waiting, size = list(index.unembedded), len(index)
        # The newest always goes along, so that a long backlog doesn't hold up what was just written.
        rows = {max(waiting), *random.sample(waiting, min(meaning.batch, len(waiting)))}
        await _look_up(index, rows)
        if not await _embed(index, rows & index.unembedded, embedder, meaning):
            return
        await _store(index)
        # An import is over in seconds and its backlog takes minutes, so the import has the processor first.
        while len(index) - size >= _FLOOD_ROWS:
            size = len(index)
            if not await pause(_FLOOD_SECONDS):
                break


async def _look_up(index: Index, rows: Collection[int]) -> None:
    key, by_id = index.vector_key, {index.ids[row]: row for row in rows}
    statement = f"SELECT id, digest, vector, model FROM entry_vector WHERE id IN ({sql.marks(by_id)})"
    stored = await sql.rows(statement, *by_id)
    if key == index.vector_key:
        index.unembedded.update(index.unchecked.intersection(rows))
        index.unchecked.difference_update(rows)
        right = ((by_id[id], digest, vector) for id, digest, vector, model in stored if model == key)
        _put(index, {row: vector for row, digest, vector in right if digest == index.digests[row]})


async def _embed(index: Index, rows: set[int], embedder: Embedder, meaning: Meaning) -> bool:
    """False if trying again at once would be no use."""
    if not rows:
        await asyncio.sleep(0)
        return True
    entries = await sql.by_ids(Entry, [index.ids[row] for row in rows])
    passages = {}
    for row in rows:
        entry = entries[index.ids[row]]
        # An entry that was edited meanwhile gets a new row when the index catches up.
        if (passage := Passage.of(entry.title, entry.description, entry.body)).digest() == index.digests[row]:
            passages[row] = passage
    vectors = await embedder.of_backlog(meaning, list(passages.values()))
    if not vectors or meaning.key != index.vector_key:
        return False
    _put_new(index, dict(zip(passages, vectors, strict=True)))
    return True


async def _store(index: Index) -> None:
    if unsaved := dict(index.unsaved):
        rows = [
            {"id": index.ids[row], "model": index.vector_key, "digest": index.digests[row], "vector": each}
            for row, each in unsaved.items()
        ]
        await store_vectors(rows)
        index.unsaved = {row: each for row, each in index.unsaved.items() if each is not unsaved.get(row)}


def _put_new(index: Index, vectors: dict[int, Vector]) -> None:
    packed = {row: pack(vector) for row, vector in vectors.items()}
    _put(index, packed)
    index.unsaved |= packed


def _put(index: Index, packed: dict[int, bytes]) -> None:
    if packed:
        index.vectors.put(list(packed), list(packed.values()))
        index.unchecked.difference_update(packed)
        index.unembedded.difference_update(packed)
