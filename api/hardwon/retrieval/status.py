"""How far search by meaning has got."""

import numpy as np

from hardwon.accounts.actor import Actor
from hardwon.retrieval.index import Trait
from hardwon.retrieval.indexes import indexes
from hardwon.retrieval.search import readable_rows


def embedding_model() -> str | None:
    return indexes().embedder.name


def embedding_problem() -> str | None:
    return indexes().embedder.problem


async def embedding_backlog(actor: Actor) -> int:
    """How many of the entries that the caller may read lack a vector. Until the model has loaded, all of them do."""
    if embedding_model() is None:
        return 0
    index = await indexes().fresh(actor.organisation_id, actor.seq)
    lacking = readable_rows(actor, index, Trait.ACTIVE if actor.is_agent else Trait.ACTIVE | Trait.ARCHIVED)
    if index.vector_key is not None:
        lacking = lacking[[*index.unchecked, *index.unembedded, *index.unsaved]]
    return int(np.count_nonzero(lacking))
