"""Notes how far a person has read. It changes nothing that others see, so it leaves no audit event."""

from datetime import datetime

from hardwon.accounts.actor import Actor
from hardwon.core.clock import now
from hardwon.core.transactions import action
from hardwon.feed.models import FeedVisit
from hardwon.feed.queries import last_visit


@action
async def mark_seen(actor: Actor, project_id: str, until: datetime) -> None:
    """The mark never moves back, as an old tab would have it, nor into the future, which would hide what comes."""
    until = min(until, now())
    if (visit := await last_visit(actor, project_id)) is None:
        await FeedVisit.create(person_id=actor.person_id, project_id=project_id, seen_until=until)
    elif visit.seen_until < until:
        visit.seen_until = until
        await visit.save()
