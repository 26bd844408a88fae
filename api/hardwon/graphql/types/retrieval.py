"""Search hits, the briefing, recall, and what they are asked with."""

import strawberry
from strawberry import ID, Parent

from hardwon.entries import models
from hardwon.graphql import loaders
from hardwon.graphql.context import Info
from hardwon.graphql.fields import derived, doc, optional, resolved
from hardwon.graphql.types.entries import Entry
from hardwon.graphql.types.reads import note_reads
from hardwon.retrieval import briefing, sizes, status
from hardwon.settings import settings


@strawberry.input(description="The scopes that reach a model together. The organisation is always among them.")
class ContextInput:
    project_id: ID | None = optional("Without it, the project in the X-Hardwon-Project header, if any.")
    space_ids: list[ID] | None = optional("Without it, the spaces in the X-Hardwon-Spaces header.")
    task_id: ID | None = optional("A task, which implies its project. Not for assistants.")


@strawberry.input(description="What an agent is doing.")
class SituationInput:
    paths: list[str] | None = optional("Files that it touches: best relative to the repository, or else absolute.")
    output: str | None = optional("What a failed command printed.")
    prompt: str | None = optional("The first thing that it was asked.")


@strawberry.type(description="An entry that a search found.")
class SearchHit:
    entry: Entry = doc("The entry.")
    score: float = doc("From 0 to 1. Higher is a better match.")


@strawberry.type(description="What a model is told at the start.")
class Briefing:
    text: str = doc("Upfront entries in full, and a line for each other. Empty if not even its frame fits.")
    omitted: int = doc("Entries that are not in the text at all.")
    listed: int = doc("Entries that have only a line.")
    full_entry_ids: list[ID] = derived("Entries that are given in full.", lambda made, _: made.full_ids)

    @resolved(list[Entry], "Upfront entries whose whole text did not fit; the first ones, if there are very many.")
    @staticmethod
    async def upfront_overflow(made: Parent[briefing.Briefing], info: Info) -> list[models.Entry]:
        entries = [entry for entry in await loaders.entries.load_many(info.context.counted(made.overflow_ids)) if entry]
        note_reads(entries, info)
        return entries


@strawberry.type(description="The `maxCharacters` of the briefing, for each way that it takes to a model.")
class BriefingSizes:
    hook: int = derived("Through `hardwon hook`.", lambda *_: sizes.HOOK)
    mcp: int = derived("In the MCP server's instructions.", lambda *_: sizes.MCP)
    api: int = derived("The default of `briefing`.", lambda *_: sizes.API)


@strawberry.type(description="Recalled entries, ready to put in front of a model.")
class Recollection:
    text: str = doc("Empty when nothing matches. An entry that doesn't fit is named, never cut.")
    entry_ids: list[ID] = doc("The entries to add to `known`: given in full, or named because they can never fit.")


@strawberry.type(description="The models that the server uses.")
class Status:
    model: str | None = derived("The model for passes, if one is set.", lambda *_: settings().model)
    embedding_model: str | None = derived("Null when it is off.", lambda *_: status.embedding_model())
    embedding_backlog: int = derived(
        "Entries that still lack a vector.", lambda _, info: status.embedding_backlog(info.context.actor)
    )
    embedding_problem: str | None = derived(
        "Why the embedding model can't be used just now. Keywords serve meanwhile.",
        lambda *_: status.embedding_problem(),
    )
