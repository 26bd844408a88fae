"""The audit events that a caller may see."""

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor, Permission
from hardwon.accounts.queries import in_reach
from hardwon.journal.models import AuditAction, AuditEvent

# These name e-mail addresses or what only owners manage, or count rows of every project.
_PRIVATE = [
    AuditAction.SIGNED_IN,
    AuditAction.SIGNED_OUT,
    AuditAction.TOKEN_CREATED,
    AuditAction.TOKEN_REVOKED,
    AuditAction.MEMBER_ADDED,
    AuditAction.MEMBER_UPDATED,
    AuditAction.MEMBER_REMOVED,
    AuditAction.PROPOSAL_DECLINED,
    AuditAction.WEBHOOK_CREATED,
    AuditAction.WEBHOOK_UPDATED,
    AuditAction.WEBHOOK_REMOVED,
    AuditAction.TEXT_ERASED,
    AuditAction.MATERIAL_EXPIRED,
]


def audit_events(actor: Actor) -> QuerySet[AuditEvent]:
    events = AuditEvent.filter(in_reach(actor))
    if actor.may(Permission.ADMINISTER):
        return events
    # A refusal that names no project may have been meant for any.
    shared = Q(action__not_in=_PRIVATE) & ~Q(action=AuditAction.WRITE_REFUSED, project_id=None)
    return events.filter(shared | Q(person_id=actor.person_id) if actor.person_id else shared)
