"""Passes: their history, their controls and their notifications."""

from collections.abc import AsyncGenerator
from contextlib import aclosing
from datetime import datetime

import strawberry
from strawberry import ID

from hardwon.accounts.actor import Permission
from hardwon.core.paging import Page, matching
from hardwon.graphql.context import Info
from hardwon.graphql.fields import mutation, query, subscription
from hardwon.graphql.types.paging import Connection
from hardwon.graphql.types.passes import Boundary, Notification, Pass, Usage
from hardwon.graphql.types.payloads import Payload, result
from hardwon.http.errors import Unauthenticated
from hardwon.passes import feed, models, queries
from hardwon.passes.actions import controls
from hardwon.passes.models import BoundaryState


@strawberry.type(description="The result of starting or changing a pass.")
class PassPayload(Payload):
    pass_: Pass | None = result("The pass as it now is.", name="pass")


@strawberry.type
class Query:
    @query(Permission.OBSERVE, Pass | None, "A pass by its id.", name="pass")
    async def pass_(self, info: Info, id: ID) -> models.Pass | None:
        return await queries.passes(info.context.actor).get_or_none(id=id)

    @query(Permission.OBSERVE, Connection[Pass], "Newest first.")
    async def passes(self, info: Info, project_id: ID, first: int = 50, after: str | None = None) -> Page[models.Pass]:
        return await info.context.page(queries.passes(info.context.actor).filter(project_id=project_id), first, after)

    @query(Permission.OBSERVE, Connection[Boundary], "Newest first.")
    async def boundaries(
        self,
        info: Info,
        project_id: ID,
        task_id: ID | None = None,
        states: list[BoundaryState] | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Page[models.Boundary]:
        found = queries.boundaries(info.context.actor)
        return await info.context.page(
            matching(found, project_id=project_id, task_id=task_id, state__in=states), first, after
        )

    @query(Permission.OBSERVE, Connection[Notification], "One for each finished pass, newest first.")
    async def notifications(self, info: Info, first: int = 50, after: str | None = None) -> Page[models.Notification]:
        return await info.context.page(queries.notifications(info.context.actor), first, after)

    @query(Permission.OBSERVE, Connection[Usage], "What each finished pass used, newest first.")
    async def usage(
        self,
        info: Info,
        project_id: ID | None = None,
        since: datetime | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> Page[models.Pass]:
        finished = queries.passes(info.context.actor).filter(finished_at__isnull=False)
        return await info.context.page(matching(finished, project_id=project_id, finished_at__gte=since), first, after)


@strawberry.type
class Mutation:
    @mutation(Permission.CHANGE, PassPayload, "Update now. While a pass is running it returns that pass.")
    async def pass_start(self, info: Info, project_id: ID) -> models.Pass | None:
        return await controls.update_now(info.context.actor, project_id)

    @mutation(Permission.CHANGE, PassPayload, "Stops a pass. What it has done stays, and the rest waits for the next.")
    async def pass_cancel(self, info: Info, id: ID) -> models.Pass:
        return await controls.cancel_pass(info.context.actor, id)

    @mutation(Permission.CHANGE, PassPayload, "Runs a boundary again that failed, or that was done without a model.")
    async def boundary_retry(self, info: Info, id: ID) -> models.Pass | None:
        return await controls.retry_boundary(info.context.actor, id)


@strawberry.type
class Subscription:
    @subscription(Permission.OBSERVE, Notification, "One per finished pass. With `after`, the missed ones come first.")
    async def pass_notifications(
        self, info: Info, project_id: ID | None = None, after: str | None = None
    ) -> AsyncGenerator[models.Notification, None]:
        try:
            async with aclosing(feed.follow(info.context.actor, project_id, after)) as notifications:
                async for actor, notification in notifications:
                    info.context.become(actor)
                    yield notification
        except feed.AccessEnded:
            raise Unauthenticated from None
