"""The passes, boundaries and notifications that a caller may see."""

from collections import defaultdict
from collections.abc import Collection

from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor
from hardwon.accounts.queries import in_reach
from hardwon.core import sql
from hardwon.core.errors import not_found
from hardwon.core.kinds import ActorKind
from hardwon.journal.models import AuditEvent
from hardwon.passes.models import LIVE, Boundary, Notification, Pass


def passes(actor: Actor) -> QuerySet[Pass]:
    return Pass.filter(in_reach(actor))


async def get_pass(actor: Actor, id: str) -> Pass:
    if (found := await passes(actor).get_or_none(id=id)) is None:
        raise not_found("pass", "id")
    return found


async def live_pass(project_id: str) -> Pass | None:
    return await Pass.get_or_none(project_id=project_id, state__in=LIVE)


def boundaries(actor: Actor) -> QuerySet[Boundary]:
    return Boundary.filter(in_reach(actor))


def notifications(actor: Actor) -> QuerySet[Notification]:
    return Notification.filter(in_reach(actor))


async def changes(pass_ids: Collection[str]) -> dict[str, list[AuditEvent]]:
    """The versions that each pass made, in order. Closing a task's scope is the system's act, and not among them."""
    found = defaultdict(list)
    events = AuditEvent.filter(pass_id__in=list(pass_ids), actor_kind=ActorKind.AI, version__isnull=False)
    for event in sorted(await events, key=lambda event: event.seq):
        found[event.pass_id or ""].append(event)
    return found


async def latest(project_ids: Collection[str]) -> dict[str, Pass]:
    newest = "SELECT (SELECT id FROM pass WHERE project_id = project.id ORDER BY seq DESC LIMIT 1) FROM project"
    found = await sql.select(Pass, f"id IN ({newest} WHERE project.id IN ({sql.marks(project_ids)}))", *project_ids)
    return {each.project_id: each for each in found}
