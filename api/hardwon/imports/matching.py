"""Decides which earlier import an item continues, and which of its fields may change. It is pure."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from hardwon.core.errors import ErrorCode, Refusal
from hardwon.entries.drafts import Changes, Draft
from hardwon.entries.models import Entry
from hardwon.imports.models import Origin
from hardwon.interchange.items import FIELDS, Content, Item, digest, file_of

# The surest sign first, so that sections which only changed places keep their entries.
_SIGNS = (("key", "checksum"), ("checksum",), ("body_key",), ("key",))


@dataclass
class Arrival:
    """An item on its way into a scope."""

    item: Item
    draft: Draft
    key: str | None
    body_key: str | None
    checksum: str
    base: dict[str, str]
    origin: Origin | None = None

    @classmethod
    def of(cls, item: Item, scope_id: str) -> "Arrival":
        draft = Draft(name=item.name, **item.content.fields).checked()
        base = _digests(draft)
        key, body_key = (stored_key(scope_id, key) if key else None for key in (item.key, item.body_key))
        return cls(item, draft, key, body_key, digest(scope_id, item.agent_written, base), base)


def stored_key(scope_id: str, key: str) -> str:
    """Starts with its file's digest, so that the index on keys also finds all of a file's."""
    return f"{digest(scope_id, file_of(key))[:16]}0{digest(scope_id, key)}"


def file_range(scope_id: str, file: str) -> tuple[str, str]:
    """The bounds of a file's stored keys. They differ in a digit, which every collation puts in the same order."""
    start = digest(scope_id, file)[:16]
    return f"{start}0", f"{start}1"


def match(arrivals: Sequence[Arrival], origins: Iterable[Origin]) -> None:
    """Gives each origin to one arrival at most."""
    free = {origin.id: origin for origin in origins}
    for sign in _SIGNS:
        by_sign = defaultdict(list)
        for origin in free.values():
            by_sign[tuple(getattr(origin, name) for name in sign)].append(origin)
        for arrival in arrivals:
            values = tuple(getattr(arrival, name) for name in sign)
            if not arrival.origin and all(values) and by_sign[values]:
                arrival.origin = free.pop(by_sign[values].pop().id)


def is_as_exported(item: Item, entry: Entry) -> bool:
    return bool(item.exported_as) and Content.of(vars(entry)).checksum() == item.exported_as


def merge(arrival: Arrival, entry: Entry) -> tuple[Changes, list[str]]:
    """What the file changed and nobody else did, and the names of the fields that both changed."""
    current = _digests(entry)
    if is_as_exported(arrival.item, entry) or current == arrival.base:
        base = current
    elif arrival.origin and arrival.origin.exported_as in (None, digest(arrival.item.exported_as)):
        base = arrival.origin.base
    else:
        raise _conflict(f"The entry {entry.name} is not as it was when this file was exported, so it is left as it is.")
    changed = [name for name in FIELDS if arrival.base[name] not in (base[name], current[name])]
    contested = [name for name in changed if current[name] != base[name]]
    if "body" in contested:
        raise _conflict(
            f"Both the file and the entry {entry.name} have changed since the last import. "
            "The edit in Hardwon stays; copy the file's change into it by hand."
        )
    values: dict[str, Any] = {name: getattr(arrival.draft, name) for name in changed if name not in contested}
    return Changes(**values), contested


def _digests(written: Draft | Entry) -> dict[str, str]:
    return {name: digest(getattr(written, name))[:12] for name in FIELDS}


def _conflict(message: str) -> Refusal:
    return Refusal(ErrorCode.VERSION_CONFLICT, message)
