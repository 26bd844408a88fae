"""What follows every change to who may do what."""

from tortoise.expressions import F

from hardwon.accounts.actor import Actor
from hardwon.accounts.models import Organisation
from hardwon.core.transactions import transaction
from hardwon.core.transport import announce
from hardwon.journal.actions import record
from hardwon.journal.models import AuditAction


async def record_access_change(actor: Actor, what: AuditAction, summary: str, project_id: str | None = None) -> None:
    """Audits it, and makes every process and open subscription look again at who its callers are."""
    await record(actor, what, summary, project_id=project_id)
    await Organisation.filter(id=actor.organisation_id).update(access_version=F("access_version") + 1)
    transaction().after_commit(lambda: announce(actor.organisation_id))
