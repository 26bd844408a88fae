"""Search, the briefing and recall."""

import strawberry
from strawberry import ID

from hardwon.accounts.actor import Permission
from hardwon.entries import models
from hardwon.entries.places import Context, resolve_context
from hardwon.graphql.context import Info
from hardwon.graphql.fields import given, query
from hardwon.graphql.types.entries import Entry
from hardwon.graphql.types.inputs import EntryFilter
from hardwon.graphql.types.reads import note_reads
from hardwon.graphql.types.retrieval import (
    Briefing,
    BriefingSizes,
    ContextInput,
    Recollection,
    SearchHit,
    SituationInput,
    Status,
)
from hardwon.retrieval import briefing as briefings
from hardwon.retrieval import recall as recalling
from hardwon.retrieval import similar, sizes
from hardwon.retrieval.search import Hit, search, search_list


async def _context(info: Info, context: ContextInput | None) -> Context:
    return await resolve_context(info.context.actor, **given(context))


def _situation(input: SituationInput) -> recalling.Situation:
    return recalling.Situation(input.paths or (), input.output or "", input.prompt or "")


@strawberry.type
class Query:
    @query(Permission.READ, Status, "The models that the server uses.")
    async def status(self, info: Info) -> object:
        return object()

    @query(Permission.READ, list[SearchHit], "A context's active entries, best first. A run's context is its token's.")
    async def search(self, info: Info, query: str, context: ContextInput | None = None, first: int = 10) -> list[Hit]:
        hits = await search(info.context.actor, await _context(info, context), query, first)
        note_reads((hit.entry for hit in hits), info)
        return info.context.counted(hits)

    @query(Permission.OBSERVE, list[SearchHit], "Searches what `entries` lists. The last word may be unfinished.")
    async def entry_search(
        self, info: Info, query: str, filter: EntryFilter | None = None, first: int = 50
    ) -> list[Hit]:
        return info.context.counted(await search_list(info.context.actor, query, first, **given(filter)))

    @query(Permission.OBSERVE, list[SearchHit], "The context's entries that are close to a text being written.")
    async def similar_entries(
        self,
        info: Info,
        title: str,
        description: str = "",
        body: str = "",
        context: ContextInput | None = None,
        exclude_id: ID | None = None,
        first: int = 3,
    ) -> list[Hit]:
        within = await _context(info, context)
        found = await similar.hints(info.context.actor, within, title, description, body, exclude_id, first)
        return info.context.counted(found)

    @query(Permission.READ, Briefing, "What a model is told at the start. The same base gives the same bytes.")
    async def briefing(
        self, info: Info, context: ContextInput | None = None, max_characters: int = sizes.API
    ) -> briefings.Briefing:
        return await briefings.briefing(info.context.actor, await _context(info, context), max_characters)

    @query(Permission.READ, BriefingSizes, "How large a briefing each kind of client is given.")
    async def briefing_sizes(self, info: Info) -> object:
        return object()

    @query(Permission.READ, list[Entry], "The entries that a situation clearly calls for. Mostly there are none.")
    async def recall(
        self, info: Info, situation: SituationInput, context: ContextInput | None = None
    ) -> list[models.Entry]:
        found = await recalling.recall(info.context.actor, await _context(info, context), _situation(situation))
        return info.context.counted(found)

    @query(Permission.READ, Recollection, "`recall` as text for a model, without the entries that are `known` to it.")
    async def recall_text(
        self,
        info: Info,
        situation: SituationInput,
        context: ContextInput | None = None,
        known: list[ID] | None = None,
        max_characters: int = 9_000,
    ) -> recalling.Recollection:
        within = await _context(info, context)
        return await recalling.recall_text(
            info.context.actor, within, _situation(situation), known or (), max_characters
        )
