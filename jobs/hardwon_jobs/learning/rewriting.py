"""How a pass corrects an entry, and how many it may archive or rewrite before a person has to decide."""

from dataclasses import replace

from hardwon.accounts.actor import RECALL_STAGE, Actor
from hardwon.core.kinds import AuthorKind, EntryState
from hardwon.entries.actions.bulk import free_name
from hardwon.entries.actions.change import update_entry
from hardwon.entries.drafts import Changes, Draft
from hardwon.entries.models import Entry
from hardwon.entries.places import Place
from hardwon.journal.models import AuditAction, AuditEvent
from hardwon.passes.models import Pass

LEAST_ALLOWANCE = 10
PAST_THE_CAP = "This pass has archived and rewritten as many entries as it may."


async def allowance_left(run: Pass) -> int:
    """What extraction has not used yet. Consolidation, which comes last, counts down from this."""
    by_ai = await Entry.filter(scope_id=run.project_id, state=EntryState.ACTIVE, author=AuthorKind.AI).count()
    used = await AuditEvent.filter(pass_id=run.id, stage=RECALL_STAGE, action=AuditAction.ENTRY_UPDATED).count()
    return max(0, max(LEAST_ALLOWANCE, by_ai // 5) - used)


async def correct(actor: Actor, entry: Entry, changes: Changes, reason: str) -> Entry:
    """A name that was made from the title follows it. Briefings show both, and it would go on giving the old value."""
    before = replace(Draft.of(entry), name=None)
    after = replace(before, title=changes.title or entry.title)
    follows = entry.name.startswith(before.slug) and after.slug not in (before.slug, entry.name)
    name = await free_name(actor, after, Place.of(entry)) if follows else None
    return await update_entry(actor, entry.id, entry.version, changes, reason, new_name=name)
