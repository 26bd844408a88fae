"""The audit events that a caller may see."""

from tortoise.expressions import Q
from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor, Permission
from hardwon.accounts.queries import in_reach
from hardwon.journal.models import AuditAction, AuditEvent

_PRIVATE = [
    AuditAction.TOKEN_CREATED,
    AuditAction.TOKEN_REVOKED,
    AuditAction.MEMBER_ADDED,
    AuditAction.MEMBER_UPDATED,
    AuditAction.MEMBER_REMOVED,
    AuditAction.PROPOSAL_DECLINED,
]


def audit_events(actor: Actor) -> QuerySet[AuditEvent]:
    events = AuditEvent.filter(in_reach(actor))
    if actor.may(Permission.ADMINISTER):
        return events
    shared = Q(action__not_in=_PRIVATE)
    return events.filter(shared | Q(person_id=actor.person_id) if actor.person_id else shared)
