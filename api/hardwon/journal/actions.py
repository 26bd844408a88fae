"""Writes audit events, in the transaction of the change that they tell of."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from hardwon.accounts.actor import Actor
from hardwon.core.errors import ErrorCode, Refusal
from hardwon.core.transactions import action, transaction
from hardwon.entries.models import Entry
from hardwon.journal.models import AuditAction, AuditEvent

T = TypeVar("T")
P = ParamSpec("P")


def event(actor: Actor, what: AuditAction, summary: str, **about: Any) -> AuditEvent:
    """An event with its place in the log, not yet saved."""
    return AuditEvent(
        organisation_id=actor.organisation_id,
        seq=transaction().next_seq(),
        action=what,
        summary=summary,
        actor_kind=actor.kind,
        person_id=actor.person_id,
        token_id=actor.token_id,
        stage=actor.stage,
        client=actor.client,
        **{"task_id": actor.task_id, "pass_id": actor.pass_id, **about},
    )


async def record(actor: Actor, what: AuditAction, summary: str, **about: Any) -> None:
    await event(actor, what, summary, **about).save()


@action
async def record_refusal(actor: Actor, code: ErrorCode, entry: Entry | None = None) -> None:
    """Keeps the code alone: even the message may name what was refused."""
    summary = f"Refused a write: {code.lower().replace('_', ' ')}"
    project_id = (entry.project_id if entry else None) or (actor.project_id if actor.is_machine else None)
    entry_id = entry.id if entry else None
    await record(actor, AuditAction.WRITE_REFUSED, summary, code=code, project_id=project_id, entry_id=entry_id)


async def audit_refusal(actor: Actor, refusal: Refusal) -> None:
    """Audits whatever the AI is refused, and anyone's attempt to store a secret."""
    if actor.is_machine or refusal.code is ErrorCode.SECRET_DETECTED:
        await record_refusal(actor, refusal.code, refusal.entry)


def audit_refusals(
    function: Callable[Concatenate[Actor, P], Awaitable[T]],
) -> Callable[Concatenate[Actor, P], Coroutine[Any, Any, T]]:
    @wraps(function)
    async def run(actor: Actor, /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await function(actor, *args, **kwargs)
        except Refusal as refusal:
            await audit_refusal(actor, refusal)
            raise

    return run
