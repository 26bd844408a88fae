"""The incoming webhook and the deliveries that a project's owner may see."""

from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor, Permission
from hardwon.core.errors import not_found
from hardwon.forges.models import ForgeDelivery, ForgeHook


async def find_hook(actor: Actor, project_id: str) -> ForgeHook | None:
    actor.require(Permission.ADMINISTER, project_id)
    return await ForgeHook.get_or_none(project_id=project_id)


async def get_hook(actor: Actor, project_id: str) -> ForgeHook:
    if (hook := await find_hook(actor, project_id)) is None:
        raise not_found("webhook in this project", "projectId")
    return hook


def deliveries(actor: Actor, project_id: str) -> QuerySet[ForgeDelivery]:
    actor.require(Permission.ADMINISTER, project_id)
    return ForgeDelivery.filter(project_id=project_id)
