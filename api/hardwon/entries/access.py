"""Which entries a caller may read: once as a query, and once for an entry in hand."""

from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor
from hardwon.accounts.queries import in_reach
from hardwon.core.kinds import EntryState, ScopeKind
from hardwon.entries.models import Entry, Evidence, Written
from hardwon.entries.places import Context


def readable(actor: Actor) -> QuerySet[Entry]:
    if actor.is_ai:
        entries = Entry.filter(scope_id__in=Context.of(actor).scope_ids)
    elif actor.is_agent:
        entries = Entry.filter(in_reach(actor)).exclude(scope=ScopeKind.TASK)
    else:
        entries = Entry.filter(in_reach(actor))
    return entries.filter(state=EntryState.ACTIVE) if actor.is_agent else entries


def can_read(actor: Actor, entry: Entry) -> bool:
    if entry.organisation_id != actor.organisation_id or (actor.is_agent and not entry.is_active):
        return False
    if actor.is_ai:
        return entry.scope_id in Context.of(actor).scope_ids
    if actor.is_agent and entry.scope is ScopeKind.TASK:
        return False
    return entry.project_id is None or entry.project_id in actor.projects


def evidence_for(actor: Actor, written: Written) -> list[Evidence]:
    """Quotes belong to the work that they were taken from, wherever their entry is moved."""
    return [] if actor.is_agent or written.source_project_id not in (None, *actor.projects) else written.evidence
