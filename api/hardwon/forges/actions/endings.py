"""Ends a closed pull request's task together with its diff, so that one pull request costs one pass."""

from datetime import timedelta

from hardwon.accounts.authentication import system_actor
from hardwon.core.clock import now
from hardwon.core.kinds import MaterialKind, Speaker, TaskOutcome
from hardwon.core.transactions import action
from hardwon.forges.actions.deliveries import handle_delivery
from hardwon.forges.actions.remarks import closing_words
from hardwon.forges.models import ForgeDelivery, PullRequest
from hardwon.work.actions.material import store_material
from hardwon.work.actions.tasks import END_REASON_LIMIT, end_task
from hardwon.work.models import Task

# The time that a worker has to fetch a diff. Another takes over a little after it.
DIFF_SECONDS = 180
_LEASE = timedelta(seconds=DIFF_SECONDS + 30)


@action
async def claim_ending(due: PullRequest) -> PullRequest | None:
    """None if it was reopened, or another worker is at it."""
    if pull := await PullRequest.get_or_none(id=due.id, due_at__lte=now()):
        pull.due_at = now() + _LEASE
        await pull.save()
    return pull


@action
async def finish_ending(claimed: PullRequest, diff: str, about_diff: str) -> None:
    """`diff` is masked, and empty if there is none."""
    # Comments that are stored but not yet handled would each cost a follow-up.
    waiting = ForgeDelivery.filter(project_id=claimed.project_id, due_at__lte=now(), subject=claimed.details["name"])
    for delivery in await waiting.order_by("seq"):
        await handle_delivery(delivery)
    pull = await PullRequest.get_or_none(id=claimed.id, due_at=claimed.due_at)
    if pull is None or pull.outcome is None:
        return
    actor, task = await system_actor(pull.organisation_id), await Task.get(id=pull.task_id)
    done = "The task had already ended."
    if task.outcome is None:
        if diff:
            digest = f"{pull.id}/{task.round}"
            await store_material(actor, task, kind=MaterialKind.DIFF, speaker=Speaker.TOOL, text=diff, digest=digest)
        reason = await closing_words(pull) if pull.outcome is TaskOutcome.REJECTED else None
        await end_task(actor, task.id, pull.outcome, reason if len(reason or "") <= END_REASON_LIMIT else None)
        done = f"Ended the task. {about_diff}"
    pull.ended_as, pull.due_at = pull.outcome, None
    await pull.save()
    if closing := await ForgeDelivery.get_or_none(id=pull.closed_by):
        closing.result = f"{closing.result} {done}"
        await closing.save()
