"""What people have said about the base: the project's rules, and what they turned down."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor
from hardwon.core import sql
from hardwon.core.kinds import ActorKind, EntryState, EntryType, ProposalState, ScopeKind
from hardwon.core.pacing import give_way
from hardwon.entries.models import Entry, Written
from hardwon.proposals.models import Proposal, ProposalKind
from hardwon_jobs.learning.fidelity import gist

W = TypeVar("W", bound=Written)

_PAGES, _PAGE = 6, 50
_MOST_RELEVANT = 40
_ABOUT_THE_BASE = re.compile(r"\b(?:record|remember|knowledge|entr(?:y|ies)|lessons?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Said:
    written: Written
    words: set[str]
    # A rule on what to record.
    steers: bool


async def rules(actor: Actor) -> list[Said]:
    return await _latest(Entry.filter(_in_context(actor), state=EntryState.ACTIVE, type=EntryType.RULE))


async def turned_down(actor: Actor) -> list[Said]:
    """Entries that a person archived, and proposals that one dismissed."""
    archived = Entry.filter(project_id=actor.project_id, state=EntryState.ARCHIVED, archived_by=ActorKind.PERSON)
    return [*await _latest(archived), *await proposed(actor, ProposalState.DISMISSED)]


async def proposed(actor: Actor, state: ProposalState) -> list[Said]:
    return await _latest(Proposal.filter(_in_context(actor), state=state, kind=ProposalKind.CREATE))


def reason_against(written: Written) -> str | None:
    return getattr(written, "archive_reason", None) or getattr(written, "dismiss_reason", None)


def most_relevant(items: Iterable[Said], words: set[str]) -> list[Written]:
    """Rules on what to record come first; then what shares the most of its words with the work."""

    def order(item: Said) -> tuple[bool, float, str]:
        return not item.steers, -len(item.words & words) / (len(item.words) or 1), item.written.name

    return [item.written for item in sorted(items, key=order)[:_MOST_RELEVANT]]


def _in_context(actor: Actor) -> Q:
    """By columns that an index in the order of `seq` has, so that no page sorts or reads rows in vain."""
    places = Q(scope=ScopeKind.ORGANISATION) | Q(scope=ScopeKind.PROJECT, project_id=actor.project_id)
    return places & Q(organisation_id=actor.organisation_id)


async def _latest(found: QuerySet[W]) -> list[Said]:
    """In pages, since a pass may share its event loop with the server."""
    said: list[Said] = []
    rest = found
    for _ in range(_PAGES):
        page = await sql.fetch(rest.order_by("-seq").limit(_PAGE))
        for each in page:
            await give_way()
            steers = each.type is EntryType.RULE and bool(_ABOUT_THE_BASE.search(f"{each.title} {each.description}"))
            said.append(Said(each, gist(each), steers))
        if len(page) < _PAGE:
            break
        rest = found.filter(seq__lt=page[-1].seq)
    return said
