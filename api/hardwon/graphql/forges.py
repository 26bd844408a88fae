"""A project's webhook for GitHub or GitLab, and its deliveries."""

from datetime import datetime

import strawberry
from strawberry import ID

from hardwon.accounts.actor import Permission
from hardwon.core.paging import Page
from hardwon.forges import models, queries
from hardwon.forges.actions import hooks
from hardwon.forges.models import Forge, ForgeDeliveryState
from hardwon.graphql.context import Info
from hardwon.graphql.fields import derived, doc, mutation, query
from hardwon.graphql.types.paging import Connection
from hardwon.graphql.types.payloads import Payload, result
from hardwon.graphql.types.work import Task, task_field
from hardwon.http.forges import PATH
from hardwon.http.origins import own_url


@strawberry.type(description="The webhook through which a forge turns pull requests into a project's tasks.")
class ForgeHook:
    forge: Forge = doc("Who sends to it.")
    url: str = derived(
        "Where the forge must send.", lambda hook, info: own_url(info.context.connection) + PATH.format(id=hook.id)
    )
    members: list[str] = doc("User names whose words count as a person's, whatever the forge says of their access.")
    refused_at: datetime | None = doc("When a delivery had a wrong signature, if no new one has been accepted since.")


@strawberry.type(description="One event that a forge sent. It is kept for 30 days.")
class ForgeDelivery:
    id: ID = doc("Its id.")
    name: str = doc("The forge's name for the event, with its action.")
    subject: str | None = doc("The pull request that it is about.")
    state: ForgeDeliveryState = doc("Where it stands.")
    result: str = doc("What was done, or why nothing was.")
    task: Task | None = task_field("task_id", "The pull request's task.")
    created_at: datetime = doc("When it arrived.")


@strawberry.type(description="The result of a change to a forge's webhook.")
class ForgeHookPayload(Payload):
    hook: ForgeHook | None = result("The webhook as it now is.", lambda pair: pair[0])
    secret: str | None = result("A new secret, shown once.", lambda pair: pair[1])


@strawberry.type
class Query:
    @query(Permission.ADMINISTER, ForgeHook | None, "The project's webhook for pull requests, if it has one.")
    async def forge_hook(self, info: Info, project_id: ID) -> models.ForgeHook | None:
        return await queries.find_hook(info.context.actor, project_id)

    @query(Permission.ADMINISTER, Connection[ForgeDelivery], "What the forge has sent, newest first.")
    async def forge_deliveries(
        self, info: Info, project_id: ID, first: int = 50, after: str | None = None
    ) -> Page[models.ForgeDelivery]:
        return await info.context.page(queries.deliveries(info.context.actor, project_id), first, after)


@strawberry.type
class Mutation:
    @mutation(Permission.ADMINISTER, ForgeHookPayload, "Makes the project's webhook, or gives it a new secret.")
    async def forge_hook_set_up(self, info: Info, project_id: ID, forge: Forge) -> tuple[models.ForgeHook, str]:
        return await hooks.set_up_hook(info.context.actor, project_id, forge)

    @mutation(Permission.ADMINISTER, ForgeHookPayload, "Replaces the user names that count as the team's.")
    async def forge_hook_update(self, info: Info, project_id: ID, members: list[str]) -> tuple[models.ForgeHook, None]:
        return await hooks.set_members(info.context.actor, project_id, members), None

    @mutation(Permission.ADMINISTER, ForgeHookPayload, "Removes the project's webhook and its log. Tasks stay.")
    async def forge_hook_remove(self, info: Info, project_id: ID) -> None:
        await hooks.remove_hook(info.context.actor, project_id)
