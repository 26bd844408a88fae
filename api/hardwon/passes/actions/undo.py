"""Undoes a pass: each entry that it changed goes back, as a new version, unless it has changed since."""

from functools import partial
from typing import Any

from hardwon.accounts.actor import Actor, Permission
from hardwon.core.clock import now
from hardwon.core.errors import Refusal, invalid
from hardwon.core.kinds import ActorKind, EntryState, ScopeKind
from hardwon.core.transactions import action, attempt
from hardwon.entries import queries as entry_queries
from hardwon.entries.actions.change import TASK_COMPLETED, reinstate
from hardwon.entries.models import Entry, Revision
from hardwon.examinations.actions import record_examined
from hardwon.journal.actions import record
from hardwon.journal.models import AuditAction, AuditEvent
from hardwon.passes import queries
from hardwon.passes.models import Pass

UNDONE = "The pass was undone"


@action
async def undo_pass(actor: Actor, id: str) -> Pass:
    run = await queries.get_pass(actor, id)
    actor.require(Permission.CHANGE, run.project_id)
    if run.is_live:
        raise invalid("The pass has not ended. Cancel it first, or wait for it.")
    if run.undone_at:
        return run
    changes: dict[str, list[AuditEvent]] = {}
    # Last first, so that a name which the pass gave away is free again when its first holder comes back.
    for event in reversed((await queries.changes([id])).get(id, [])):
        changes.setdefault(event.entry_id or "", []).append(event)
    for entry_id, events in changes.items():
        try:
            await attempt(partial(_undo, actor, entry_id, [event.version or 0 for event in events]))
        except Refusal as refusal:
            run.undo_skipped[entry_id] = refusal.message
            run.notes.append(f"Undo skipped an entry ({events[0].summary}): {refusal.message}")
    run.undone_at = now()
    await run.save()
    summary = f"Undid a pass: {len(changes) - len(run.undo_skipped)} of {len(changes)} entries went back"
    await record(actor, AuditAction.PASS_UNDONE, summary, project_id=run.project_id, pass_id=id)
    return run


async def _undo(actor: Actor, entry_id: str, versions: list[int]) -> None:
    entry = await entry_queries.get_entry(actor, entry_id)
    first, last = min(versions), max(versions)
    revisions = Revision.filter(entry_id=entry_id, version__in=[first - 1, last, entry.version])
    snapshots = {revision.version: revision.snapshot for revision in await revisions}
    # By content, so that passes can be undone one after another, newest first.
    if snapshots[last] != snapshots[entry.version] or last - first >= len(versions):
        raise invalid("It has changed since.")
    await record_examined([await reinstate(actor, entry, _earlier(entry, snapshots.get(first - 1)), UNDONE)])


def _earlier(entry: Entry, snapshot: dict[str, Any] | None) -> dict[str, Any]:
    archived = {"state": EntryState.ARCHIVED, "archived_by": ActorKind.PERSON}
    if snapshot is None:
        return archived | {"archive_reason": UNDONE}
    if snapshot["scope"] == ScopeKind.TASK:
        return snapshot | archived | {"archive_reason": TASK_COMPLETED}
    return snapshot
