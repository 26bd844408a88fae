"""Reads entries and their history."""

from collections.abc import Collection, Sequence
from datetime import datetime

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor
from hardwon.accounts.queries import in_reach
from hardwon.core import sql, text
from hardwon.core.errors import not_found
from hardwon.core.kinds import AuthorKind, EntryState, EntryType, ProposalState, ScopeKind
from hardwon.core.paging import matching, page_size
from hardwon.entries.access import can_read, readable
from hardwon.entries.drafts import Draft, fingerprint
from hardwon.entries.models import Entry, Revision
from hardwon.entries.places import Context
from hardwon.entries.policy import Precedents
from hardwon.journal.models import AuditEvent
from hardwon.proposals.models import Proposal, ProposalKind
from hardwon.settings import settings


async def find_entry(actor: Actor, id: str) -> Entry | None:
    entry = await sql.by_id(Entry, id)
    return entry if entry and can_read(actor, entry) else None


async def get_entry(actor: Actor, id: str) -> Entry:
    if (entry := await find_entry(actor, id)) is None:
        raise not_found("entry", "id")
    return entry


def entries(
    actor: Actor,
    *,
    project_id: str | None = None,
    with_shared: bool | None = None,
    task_id: str | None = None,
    source_task_id: str | None = None,
    space_id: str | None = None,
    name: str | None = None,
    scope: ScopeKind | None = None,
    type: EntryType | None = None,
    author: AuthorKind | None = None,
    stage: str | None = None,
    upfront: bool | None = None,
    permanent: bool | None = None,
    needs_review: bool | None = None,
    state: EntryState | None = None,
    changed_since: datetime | None = None,
) -> QuerySet[Entry]:
    found = readable(actor)
    for kind, id in ((ScopeKind.TASK, task_id), (ScopeKind.SPACE, space_id)):
        if id is not None:
            found = found.filter(scope=kind, scope_id=id)
    if project_id is not None:
        own = Q(project_id=project_id)
        found = found.filter(own | Q(project_id=None) if with_shared else own)
    if source_task_id is not None:
        # An entry can be moved out of a place that the caller can't see, and must not give that place away.
        hidden = actor.is_machine and source_task_id != actor.task_id
        found = found.filter(source_task_id=source_task_id, source_project_id__in=[] if hidden else [*actor.projects])
    return matching(
        found,
        name=name,
        scope=scope,
        type=type,
        author=author,
        stage=stage,
        upfront=upfront,
        permanent=permanent,
        needs_review=needs_review,
        state=state or EntryState.ACTIVE,
        updated_at__gte=changed_since,
    )


async def named_in(context: Context, name: str) -> list[Entry]:
    """The context's active entries with this name, from the narrowest scope to the widest."""
    slug = text.slug(name[: 2 * settings().limit_name])
    found = await sql.select(Entry, "organisation_id = $1 AND name = $2", context.organisation_id, slug)
    return [entry for id in reversed(context.scope_ids) for entry in found if entry.is_active and entry.scope_id == id]


async def newest_in(actor: Actor, first: int, after: str | None) -> tuple[list[Entry], bool]:
    """A page of the active entries in the caller's context, and whether there are more."""
    context = Context.of(actor)
    # Scope by scope, because each is in order in the index, and together they would have to be sorted whole.
    newest = " UNION ALL ".join(
        f"SELECT id FROM (SELECT id FROM entry WHERE scope_id = ${number} AND state = 'ACTIVE' AND seq < $1 "
        f"ORDER BY seq DESC LIMIT $2) AS scope{number}"
        for number, _ in enumerate(context.scope_ids, 3)
    )
    values = (2**62 if after is None else actor.cursors.position(after), page_size(first) + 1, *context.scope_ids)
    found = await sql.select(Entry, f"id IN ({newest}) ORDER BY seq DESC LIMIT $2", *values)
    return found[:first], len(found) > first


def history(actor: Actor, entry: Entry) -> QuerySet[AuditEvent]:
    """One event for each version that was made where the caller can see. Its revision has the same id."""
    return AuditEvent.filter(in_reach(actor), entry_id=entry.id, version__isnull=False)


async def revisions(keys: Collection[tuple[str, int]]) -> dict[tuple[str, int], Revision]:
    """By entry id and version."""
    found = await Revision.filter(entry_id__in={id for id, _ in keys}, version__in={version for _, version in keys})
    return {(revision.entry_id, revision.version): revision for revision in found}


def sharing(column: str, values: Collection[str], first: int = 2) -> str:
    """The condition for rows of the organisation $1 that have one of these names or fingerprints."""
    # The `||` keeps PostgreSQL off the organisation's own index, which it reads whole while that one seems small.
    return f"organisation_id || '' = $1 AND {sql.among(column, values, first)}"


async def precedents(actor: Actor, drafts: Sequence[Draft], near: Sequence[Entry] = ()) -> Precedents:
    """Everything in the organisation that shares a name or a body with one of the drafts."""
    names = {name for draft in drafts for name in (draft.slug, text.slug(draft.title))}
    digests = {fingerprint(draft.body) for draft in drafts}
    # A union, because SQLite answers an OR of two lists by reading the whole organisation.
    by_name, by_body = sharing("name", names), sharing("fingerprint", digests, 2 + len(names))
    either = f"id IN (SELECT id FROM {{0}} WHERE {by_name} UNION ALL SELECT id FROM {{0}} WHERE {by_body})"
    values = (actor.organisation_id, *names, *digests)
    proposals = await sql.select(Proposal, either.format("proposal"), *values) if actor.is_machine else []
    dismissed = [p for p in proposals if p.state is ProposalState.DISMISSED and p.kind is not ProposalKind.ARCHIVE]
    return Precedents(await sql.select(Entry, either.format("entry"), *values), dismissed, near)
