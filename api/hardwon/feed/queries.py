"""A project's AI feed, as one person sees it."""

from dataclasses import dataclass
from datetime import datetime

from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor
from hardwon.core.kinds import AuthorKind
from hardwon.core.paging import matching
from hardwon.entries.models import Entry
from hardwon.entries.queries import entries
from hardwon.feed.models import FeedVisit


@dataclass(frozen=True)
class Feed:
    entries: QuerySet[Entry]
    seen_until: datetime | None

    async def unseen(self) -> int:
        return await matching(self.entries, updated_at__gt=self.seen_until).count()

    async def stages(self) -> list[str]:
        return sorted(map(str, await self.entries.distinct().values_list("stage", flat=True)))


async def last_visit(actor: Actor, project_id: str) -> FeedVisit | None:
    return await FeedVisit.get_or_none(person_id=actor.person_id, project_id=actor.project(project_id).id)


async def feed(actor: Actor, project_id: str) -> Feed:
    visit = await last_visit(actor, project_id)
    written = entries(actor, project_id=project_id, with_shared=True, author=AuthorKind.AI)
    return Feed(written, visit.seen_until if visit else None)
