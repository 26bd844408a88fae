"""The AI feed's "new since my last visit"."""

from datetime import datetime

import strawberry
from strawberry import ID

from hardwon.accounts.actor import Permission
from hardwon.feed import actions, queries
from hardwon.graphql.context import Info
from hardwon.graphql.fields import derived, doc, mutation, query
from hardwon.graphql.types.payloads import Payload


@strawberry.type(description="About the active AI entries that `entries` lists for a project, with `withShared`.")
class Feed:
    seen_until: datetime | None = doc("When the newest change that the caller has seen was made.")
    unseen: int = derived("How many have changed since.", lambda feed, _: feed.unseen())
    stages: list[str] = derived("The stages that wrote them.", lambda feed, _: feed.stages())


@strawberry.type(description="The result of marking a feed as seen.")
class FeedPayload(Payload):
    pass


@strawberry.type
class Query:
    @query(Permission.MEMBER, Feed, "How far the caller has read a project's AI feed.")
    async def feed(self, info: Info, project_id: ID) -> queries.Feed:
        return await queries.feed(info.context.actor, project_id)


@strawberry.type
class Mutation:
    @mutation(Permission.MEMBER, FeedPayload, "Notes that the caller has seen the feed up to an entry's `updatedAt`.")
    async def feed_mark_seen(self, info: Info, project_id: ID, until: datetime) -> None:
        await actions.mark_seen(info.context.actor, project_id, until)
