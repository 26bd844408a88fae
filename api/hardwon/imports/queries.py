"""Finds the entries whose section or row has left the file that they were imported from."""

from collections.abc import Sequence
from dataclasses import dataclass

from hardwon.accounts.actor import Actor, Permission
from hardwon.core import sql
from hardwon.core.background import give_way
from hardwon.core.errors import not_found
from hardwon.entries.actions.bulk import check_batch
from hardwon.entries.models import Entry
from hardwon.entries.places import Target, find_place
from hardwon.imports.matching import file_range, stored_key
from hardwon.interchange.items import file_of

_MOST = 1_000
_OF_FILE = """SELECT origin.key, origin.body_key, entry.id FROM import_origin origin
LEFT JOIN proposal ON proposal.id = origin.proposal_id
JOIN entry ON entry.id = COALESCE(proposal.entry_id, origin.entry_id)
WHERE (origin.key BETWEEN $1 AND $2 OR origin.body_key BETWEEN $1 AND $2)
AND entry.scope_id = $3 AND entry.state = 'ACTIVE'"""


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
    gone: dict[str, str] = {}
    for file, key in files.items():
        await give_way()
        for *signs, entry_id in await sql.rows(_OF_FILE, *file_range(place.id, file), place.id):
            if present.isdisjoint(signs) and len(gone) < _MOST:
                gone[entry_id] = key
    entries = await sql.by_ids(Entry, gone)
    return [Removal(gone[id], entries[id]) for id in sorted(entries)]
