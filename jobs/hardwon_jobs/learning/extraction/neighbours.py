"""Finds the entries that some excerpts may repeat or amend."""

from collections.abc import Sequence
from itertools import zip_longest

from hardwon.accounts.actor import Actor
from hardwon.entries.models import Entry
from hardwon.entries.places import Context
from hardwon.retrieval.similar import nearest
from hardwon_jobs.learning.digest import Excerpt

_QUERIES = 24
_QUERY_SIZE = 600
_HITS = 4


async def neighbours(actor: Actor, excerpts: Sequence[Excerpt]) -> list[Entry]:
    """Nearest first, with each of the main passages getting its best match in before any gets a second."""
    # Not the task's scope: its entries are shown apart.
    scope_ids = Context(actor.organisation_id, actor.project_id).scope_ids
    found = [await nearest(actor.organisation_id, scope_ids, query, _HITS) for query in _queries(excerpts)]
    rounds = (sorted(filter(None, hits), key=lambda hit: (-hit.score, hit.entry.name)) for hits in zip_longest(*found))
    return list({hit.entry.id: hit.entry for hits in rounds for hit in hits}.values())


def _queries(excerpts: Sequence[Excerpt]) -> list[str]:
    passages = [""]
    for excerpt in sorted(excerpts, key=lambda each: (each.rank, -each.correction, each.number)):
        if len(passages[-1]) + len(excerpt.text) > _QUERY_SIZE:
            passages.append("")
        passages[-1] += excerpt.text + "\n"
    return list(filter(None, passages))[:_QUERIES]
