"""Stores deliveries, and applies each exactly once: its effects and its new state commit together."""

import logging
from datetime import timedelta

from hardwon.accounts.authentication import system_actor
from hardwon.core.clock import now
from hardwon.core.database import FAILURES
from hardwon.core.errors import Refusal
from hardwon.core.transactions import action, attempt, transaction
from hardwon.core.transport import enqueue_once
from hardwon.forges.actions.pulls import apply_event
from hardwon.forges.events import Event
from hardwon.forges.models import ForgeDelivery, ForgeDeliveryState, ForgeHook

log = logging.getLogger(__name__)

_FAILURES_ALLOWED = 5


@action
async def store_delivery(
    hook: ForgeHook, digest: str, name: str, state: ForgeDeliveryState, result: str, event: Event | None
) -> ForgeDelivery:
    """A redelivery changes nothing, unless the first one failed."""
    delivery = await ForgeDelivery.get_or_none(project_id=hook.project_id, digest=digest)
    if delivery is None:
        owner = {"organisation_id": hook.organisation_id, "project_id": hook.project_id}
        delivery = ForgeDelivery(**owner, seq=transaction().next_seq(), digest=digest, name=name)
    elif delivery.state is not ForgeDeliveryState.FAILED:
        return delivery
    delivery.state, delivery.result, delivery.failures = state, result, 0
    if event:
        delivery.subject, delivery.event, delivery.due_at = event.pull.name, event.model_dump(mode="json"), now()
        transaction().after_commit(lambda: enqueue_once("handle_forge_delivery", delivery.id))
    await delivery.save()
    if hook.refused_at:
        await ForgeHook.filter(id=hook.id).update(refused_at=None)
    return delivery


@action
async def handle_delivery(pending: ForgeDelivery) -> None:
    delivery = await ForgeDelivery.get_or_none(id=pending.id, state=ForgeDeliveryState.PENDING)
    if delivery is None:
        return
    actor = await system_actor(delivery.organisation_id)
    try:
        delivery.task_id, delivery.result = await attempt(lambda: apply_event(actor, delivery))
        delivery.state = ForgeDeliveryState.HANDLED if delivery.task_id else ForgeDeliveryState.IGNORED
    except Refusal as refusal:
        delivery.state, delivery.result = ForgeDeliveryState.FAILED, refusal.message
    except FAILURES:
        raise
    except Exception as failure:
        log.exception("The delivery %s could not be handled.", delivery.id)
        delivery.failures += 1
        delivery.result = f"An unexpected {type(failure).__name__}. The worker's log has the cause."
        delivery.due_at = now() + timedelta(seconds=4**delivery.failures)
        if delivery.failures >= _FAILURES_ALLOWED:
            delivery.state = ForgeDeliveryState.FAILED
    if delivery.state is not ForgeDeliveryState.PENDING:
        delivery.event = delivery.due_at = None
    await delivery.save()
