"""The tools that read."""

from typing import Any

from mcp_types import CallToolResult

from hardwon.accounts.actor import Actor
from hardwon.core.errors import ErrorCode, Refusal, invalid
from hardwon.entries import queries
from hardwon.entries.models import Entry
from hardwon.entries.places import Context
from hardwon.mcp.arguments import Listing, Reading
from hardwon.mcp.calls import answer, in_full, scope_name
from hardwon.mcp.definitions import LIST, READ
from hardwon.retrieval import reads
from hardwon.retrieval.rendering import line, wrap
from hardwon.retrieval.search import search

_PAGE, _HITS = 50, 10


async def list_entries(actor: Actor, arguments: dict[str, Any]) -> CallToolResult:
    given = Listing.parse(arguments)
    if given.limit < 0:
        raise invalid("The limit can't be negative.")
    closing = f"Read one with {READ}."
    if given.query.strip():
        entries = [hit.entry for hit in await search(actor, Context.of(actor), given.query, given.limit or _HITS)]
        if not entries:
            return answer("No entry matches. Try other words, or leave the query out to list them all.")
    else:
        entries, more = await queries.newest_in(actor, given.limit or _PAGE, given.cursor)
        if not entries:
            return answer("There are no more entries." if given.cursor else "There are no entries for this work yet.")
        if more:
            closing += f' For the next page, pass cursor "{actor.cursors.of(entries[-1])}".'
    return answer(wrap("list", "\n".join([*(line(entry, scope_name(actor, entry)) for entry in entries), closing])))


async def read_entry(actor: Actor, arguments: dict[str, Any]) -> CallToolResult:
    """A name is unique only within a scope, so this gives each entry that has it."""
    entries = await named(actor, Reading.parse(arguments).name)
    reads.record(actor, [entry.id for entry in entries])
    return answer(in_full(actor, entries))


async def named(actor: Actor, name: str) -> list[Entry]:
    if entries := await queries.named_in(Context.of(actor), name):
        return entries
    raise Refusal(ErrorCode.NOT_FOUND, f"No entry has that name. Search for it with {LIST}.")
