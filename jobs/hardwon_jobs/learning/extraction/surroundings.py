"""What the model is told of the base: the nearest entries, the project's rules, and what people turned down.

Each has a fixed share of the request, so that a pass costs the same in a large base as in a small one.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from hardwon.accounts.actor import Actor
from hardwon.core.kinds import ActorKind, EntryState, EntryType, ProposalState
from hardwon.entries.models import Entry, Written
from hardwon.entries.places import Context
from hardwon.proposals.models import Proposal, ProposalKind
from hardwon.retrieval.similar import nearest
from hardwon_jobs.learning.consolidation.fidelity import Worded, terms, whole
from hardwon_jobs.learning.digest import Excerpt

_LATEST = 300
_QUERIES = 24
_QUERY_SIZE = 600
_HITS = 4
_ABOUT_THE_BASE = re.compile(r"\b(?:record|remember|knowledge|entr(?:y|ies)|lessons?)\b", re.IGNORECASE)


def scopes_of(actor: Actor) -> list[str]:
    """Not the task's: its entries are shown apart."""
    return Context(actor.organisation_id, actor.project_id).scope_ids


async def neighbours(actor: Actor, excerpts: Sequence[Excerpt]) -> list[Entry]:
    """Nearest first, with each of the main passages getting its best match in before any gets a second."""
    found = [await nearest(actor.organisation_id, scopes_of(actor), query, _HITS) for query in _queries(excerpts)]
    rounds = (sorted(filter(None, hits), key=lambda hit: (-hit.score, hit.entry.name)) for hits in zip_longest(*found))
    return list({hit.entry.id: hit.entry for hits in rounds for hit in hits}.values())


def _queries(excerpts: Sequence[Excerpt]) -> list[str]:
    passages = [""]
    for excerpt in sorted(excerpts, key=lambda each: (each.rank, -each.correction, each.number)):
        if len(passages[-1]) + len(excerpt.text) > _QUERY_SIZE:
            passages.append("")
        passages[-1] += excerpt.text + "\n"
    return list(filter(None, passages))[:_QUERIES]


async def rules(actor: Actor) -> list[Entry]:
    active = Entry.filter(scope_id__in=scopes_of(actor), state=EntryState.ACTIVE, type=EntryType.RULE)
    return await active.order_by("-seq").limit(_LATEST)


async def turned_down(actor: Actor) -> list[Written]:
    """The latest entries that a person archived, and proposals that one dismissed."""
    archived = Entry.filter(project_id=actor.project_id, state=EntryState.ARCHIVED, archived_by=ActorKind.PERSON)
    return [*await archived.order_by("-seq").limit(_LATEST), *await proposed(actor, ProposalState.DISMISSED)]


async def proposed(actor: Actor, state: ProposalState) -> list[Proposal]:
    new = Proposal.filter(organisation_id=actor.organisation_id, state=state, kind=ProposalKind.CREATE)
    return await new.filter(scope_id__in=scopes_of(actor)).order_by("-seq").limit(_LATEST)


def reason_against(written: Written) -> str | None:
    return getattr(written, "archive_reason", None) or getattr(written, "dismiss_reason", None)


def most_relevant(items: Iterable[Written], words: set[str]) -> Iterator[Written]:
    """Rules on what to record come first; then what shares the most of its words with the work."""

    def order(item: Written) -> tuple[bool, float, str]:
        steers = item.type is EntryType.RULE and bool(_ABOUT_THE_BASE.search(f"{item.title} {item.description}"))
        return not steers, -_share(item, words), item.name

    return iter(sorted(items, key=order))


def _share(item: Worded, words: set[str]) -> float:
    own = terms(whole(item)[:1_000])
    return len(own & words) / (len(own) or 1)
