"""Pages of a list."""

from typing import Generic, TypeVar

import strawberry

from hardwon.graphql.fields import derived, doc

T = TypeVar("T")


@strawberry.type(description="Where a page ends.")
class PageInfo:
    has_next_page: bool = doc("Whether more follow.")
    end_cursor: str | None = derived(
        "Pass it as `after` for the next page. Null on an empty page.",
        lambda page, info: info.context.actor.cursors.of(page.nodes[-1]) if page.nodes else None,
    )


@strawberry.type(description="One page of a list.")
class Connection(Generic[T]):
    nodes: list[T] = derived("This page's items.", lambda page, info: info.context.counted(page.nodes))
    page_info: PageInfo = derived("Where the page ends.", lambda page, _: page)
    total_count: int = derived("How many the whole list holds.", lambda page, _: page.whole.count())
