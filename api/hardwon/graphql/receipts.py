"""Each person's read state of the notifications."""

import strawberry
from strawberry import ID

from hardwon.accounts.actor import Permission
from hardwon.graphql.context import Info
from hardwon.graphql.fields import mutation, query
from hardwon.graphql.types.payloads import Payload
from hardwon.passes import receipts
from hardwon.passes.actions.receipts import mark_all_read, mark_read


@strawberry.type(description="The result of marking notifications as read.")
class NotificationsPayload(Payload):
    pass


@strawberry.type
class Query:
    @query(Permission.MEMBER, int, "How many notifications the caller has not read, of those since they were added.")
    async def unread_notifications(self, info: Info) -> int:
        return await receipts.unread_count(info.context.actor)


@strawberry.type
class Mutation:
    @mutation(Permission.MEMBER, NotificationsPayload, "Marks one notification as read, for the caller alone.")
    async def notification_mark_read(self, info: Info, id: ID) -> None:
        await mark_read(info.context.actor, id)

    @mutation(Permission.MEMBER, NotificationsPayload, "Marks all as read, or all up to a notification's `cursor`.")
    async def notifications_mark_all_read(self, info: Info, through: str | None = None) -> None:
        await mark_all_read(info.context.actor, through)
