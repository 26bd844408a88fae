"""Finds the entries whose section or row has left the file that they were imported from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hardwon.accounts.actor import Actor, Permission
from hardwon.core import sql
from hardwon.core.errors import not_found
from hardwon.core.pacing import give_way
from hardwon.entries.actions.bulk import check_batch
from hardwon.entries.models import Entry
from hardwon.entries.places import Target, find_place
from hardwon.imports.matching import file_range, stored_key
from hardwon.interchange.items import file_of
from hardwon.proposals.models import Proposal

_MOST, _STEP = 1_000, 100
# No joins: straight after an import PostgreSQL's statistics are stale, and it would compare every row with every other.
_OF_FILE = (
    "SELECT key, body_key, entry_id, proposal_id FROM import_origin "
    "WHERE key BETWEEN $1 AND $2 OR body_key BETWEEN $1 AND $2"
)


@dataclass(frozen=True)
class Removal:
    key: str
    entry: Entry


async def removals(actor: Actor, target: Target, keys: Sequence[str]) -> list[Removal]:
    """`keys` are all the keys and body keys that some files give now."""
    if (place := await find_place(actor, target)) is None:
        raise not_found("scope", "scope")
    actor.require(Permission.CHANGE, place.project_id)
    files = {file_of(key): key for key in keys if file_of(key)}
    check_batch(len(files), "files")
    present = set()
    for key in keys:
        await give_way()
        present.add(stored_key(place.id, key))
    gone: dict[str, Removal] = {}
    for file, key in files.items():
        origins = await sql.rows(_OF_FILE, *file_range(place.id, file))
        missing = [(entry_id, proposal_id) for *signs, entry_id, proposal_id in origins if present.isdisjoint(signs)]
        for start in range(0, len(missing), _STEP):
            if len(gone) < _MOST:
                entries = await _entries_of(missing[start : start + _STEP])
                gone |= {e.id: Removal(key, e) for e in entries if e.is_active and e.scope_id == place.id}
            await give_way()
        await give_way()
    return [gone[id] for id in sorted(gone)[:_MOST]]


async def _entries_of(origins: Sequence[tuple[str | None, str | None]]) -> Iterable[Entry]:
    proposals = await sql.by_ids(Proposal, {id for _, id in origins if id})
    ids = {(proposals[proposal_id].entry_id if proposal_id else None) or entry_id for entry_id, proposal_id in origins}
    return (await sql.by_ids(Entry, {id for id in ids if id})).values()
