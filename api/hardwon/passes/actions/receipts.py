"""Marks notifications as read. That changes nothing that others see, so it leaves no audit event."""

from hardwon.accounts.actor import Actor
from hardwon.core.errors import not_found
from hardwon.core.transactions import action
from hardwon.passes.models import Receipt
from hardwon.passes.queries import notifications
from hardwon.passes.receipts import are_read, read_through


@action
async def mark_read(actor: Actor, id: str) -> None:
    if (notification := await notifications(actor).get_or_none(id=id)) is None:
        raise not_found("notification", "id")
    key = (actor.person_id or "", notification.seq)
    if not (await are_read([key]))[key]:
        await Receipt.create(person_id=actor.person_id, seq=notification.seq)


@action
async def mark_all_read(actor: Actor, cursor: str | None) -> None:
    """The mark never moves back, as an old tab would have it, nor ahead, which would hide what comes."""
    seq = actor.seq if cursor is None else min(actor.cursors.position(cursor, "through"), actor.seq)
    if seq > await read_through(actor.person_id or ""):
        await Receipt.filter(person_id=actor.person_id, seq__lte=seq).delete()
        await Receipt.create(person_id=actor.person_id, seq=seq, and_earlier=True)
