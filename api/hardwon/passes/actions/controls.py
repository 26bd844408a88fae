"""What a person can do about passes: update now, cancel, and retry a boundary."""

from hardwon.accounts.actor import Actor, Permission
from hardwon.core.errors import ErrorCode, Refusal, forbidden, invalid, not_found
from hardwon.core.kinds import BoundaryKind, PassState
from hardwon.core.transactions import action, transaction
from hardwon.journal.actions import record
from hardwon.journal.models import AuditAction
from hardwon.passes import queries
from hardwon.passes.actions.boundaries import new_boundary, start_if_due
from hardwon.passes.actions.leases import finish
from hardwon.passes.models import Boundary, BoundaryState, Pass


def require_switches_on() -> None:
    if not transaction().ai_writes_enabled:
        raise Refusal(ErrorCode.AI_WRITES_DISABLED, "AI writes are off, so no pass starts. An owner can turn them on.")
    if not transaction().passes_enabled:
        raise forbidden("Passes are off in this organisation. An owner can turn them on.")


@action
async def update_now(actor: Actor, project_id: str) -> Pass | None:
    """While a pass is live, the request is dropped and that pass is returned."""
    actor.require(Permission.CHANGE, project_id)
    require_switches_on()
    if live := await queries.live_pass(project_id):
        return live
    left = Boundary.filter(project_id=project_id, state=BoundaryState.UNFINISHED)
    if not await left.filter(kind=BoundaryKind.MANUAL).exists():
        await new_boundary(project_id, BoundaryKind.MANUAL)
    # Waiting, so that those which one pass can't hold get the next.
    await left.update(state=BoundaryState.WAITING)
    return await start_if_due(project_id, actor)


@action
async def cancel_pass(actor: Actor, id: str) -> Pass:
    """Ends it at once. Its worker finds out at its next transaction, which writes nothing."""
    found = await queries.get_pass(actor, id)
    actor.require(Permission.CHANGE, found.project_id)
    if found.is_live:
        await finish(found, PassState.CANCELLED, actor=actor)
    return found


@action
async def retry_boundary(actor: Actor, id: str) -> Pass | None:
    """Returns the project's live pass: a new one, or the one that the boundary now waits behind."""
    if (boundary := await queries.boundaries(actor).get_or_none(id=id)) is None:
        raise not_found("boundary", "id")
    actor.require(Permission.CHANGE, boundary.project_id)
    require_switches_on()
    if boundary.can_retry:
        boundary.state, boundary.failures = BoundaryState.WAITING, 0
        await boundary.save()
        about = {"project_id": boundary.project_id, "task_id": boundary.task_id}
        await record(actor, AuditAction.BOUNDARY_RETRIED, "Asked for a boundary to be run again", **about)
    elif boundary.state is BoundaryState.DONE:
        raise invalid("A pass has learned from this boundary already.")
    return await start_if_due(boundary.project_id, actor)
