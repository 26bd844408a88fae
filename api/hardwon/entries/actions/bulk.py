"""Writes many new entries for a person: the same policy as for one, in a few statements."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from hardwon.accounts.actor import Actor
from hardwon.core import sql, text
from hardwon.core.errors import Refusal, forbidden, over_limit
from hardwon.core.pacing import give_way
from hardwon.core.transactions import action, transaction
from hardwon.entries import policy, queries
from hardwon.entries.actions.create import new_entry
from hardwon.entries.actions.versions import save_new
from hardwon.entries.drafts import Draft, fingerprint
from hardwon.entries.models import Entry
from hardwon.entries.places import Place, Target, find_place
from hardwon.journal.actions import audit_refusal
from hardwon.settings import settings

BATCH_LIMIT = 1_000
# Reads get a turn after each step, so a step's length is how long one can wait.
_STEP = 10


@dataclass(frozen=True)
class Wanted:
    draft: Draft
    target: Target | None
    reason: str | None = None


def check_batch(length: int, field: str) -> None:
    if length > BATCH_LIMIT:
        raise over_limit(f"One call takes at most {BATCH_LIMIT:,} {field}. Send the rest in another.", field)


@action
async def create_entries(
    actor: Actor, wanted: Sequence[Wanted], *, number_names: bool = False
) -> list[Entry | Refusal]:
    """With `number_names`, a draft that gives no name and whose title's is taken gets a numbered one."""
    check_batch(len(wanted), "entries")
    if actor.is_machine:
        raise forbidden("Only a person writes entries in bulk.")
    results: dict[int, Entry | Refusal] = {}
    permitted: dict[int, tuple[Draft, Place]] = {}
    for index, each in enumerate(wanted):
        try:
            draft = each.draft.checked()
            place = await find_place(actor, each.target)
            permitted[index] = draft, policy.check_create(actor, draft, place, transaction().ai_writes_enabled)
        except Refusal as refusal:
            results[index] = refusal
            await audit_refusal(actor, refusal)
        await give_way()

    known = await _Known.about(actor, [draft for draft, _ in permitted.values()])
    new = []
    for index, (draft, place) in permitted.items():
        if number_names and not draft.name and (place.id, draft.slug) in known.by_name:
            draft = replace(draft, name=await free_name(actor, draft, place, known.by_name))
        try:
            policy.check_repeats(actor, draft, place, known.precedents(draft, place))
        except Refusal as refusal:
            results[index] = refusal
        else:
            results[index] = entry = new_entry(actor, draft, place)
            known.add(entry)
            new.append((entry, wanted[index].reason))
        if len(new) == _STEP:
            await save_new(actor, new)
            new = []
        await give_way()
    await save_new(actor, new)
    return [results[index] for index in range(len(wanted))]


async def free_name(actor: Actor, draft: Draft, place: Place, unsaved: Container[tuple[str, str]] = ()) -> str:
    """The draft's name or a numbered one, that no entry or open proposal in the scope has."""
    stem = draft.slug[: max(settings().limit_name - 9, 1)].rstrip("-")
    # After a few numbers a digest, so that a thousand sections with one heading cost no more each than two.
    names = [draft.slug, *(f"{stem}-{number}" for number in range(2, 10))]
    named = queries.sharing("name", names)
    rows = await sql.rows(
        f"SELECT name, scope_id, state FROM entry WHERE {named} "
        f"UNION ALL SELECT name, scope_id, state FROM proposal WHERE {named}",
        actor.organisation_id,
        *names,
    )
    taken = {name for name, scope_id, state in rows if scope_id == place.id and state in ("ACTIVE", "WAITING")}
    unique = f"{stem}-{fingerprint(draft.title + draft.body)[:8]}"
    return next((name for name in names if name not in taken and (place.id, name) not in unsaved), unique)


class _Known:
    """The active entries that some drafts could repeat, by the two ways in which they could."""

    def __init__(self) -> None:
        self.by_name: dict[tuple[str, str], Entry] = {}
        self.by_text: dict[tuple[str, str, str], Entry] = {}

    @classmethod
    async def about(cls, actor: Actor, drafts: Sequence[Draft]) -> "_Known":
        async def sharing(column: str, values: set[str]) -> Sequence[tuple[str, str]]:
            where = queries.sharing(column, values)
            return await sql.rows(f"SELECT id, title FROM entry WHERE {where}", actor.organisation_id, *values)

        titles = {text.folded(draft.title) for draft in drafts}
        same_body = await sharing("fingerprint", {fingerprint(draft.body) for draft in drafts})
        ids = {id for id, title in same_body if text.folded(title) in titles}
        ids.update(id for id, _ in await sharing("name", {draft.slug for draft in drafts}))
        known = cls()
        for entry in (await sql.by_ids(Entry, ids)).values():
            if entry.is_active:
                known.add(entry)
        return known

    def add(self, entry: Entry) -> None:
        self.by_name[entry.scope_id, entry.name] = entry
        self.by_text[entry.scope_id, entry.fingerprint, text.folded(entry.title)] = entry

    def precedents(self, draft: Draft, place: Place) -> policy.Precedents:
        same_text = self.by_text.get((place.id, fingerprint(draft.body), text.folded(draft.title)))
        return policy.Precedents([entry for entry in (same_text, self.by_name.get((place.id, draft.slug))) if entry])
