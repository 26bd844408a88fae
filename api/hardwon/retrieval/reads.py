"""Notes which run or assistant got which entry. Notes gather in memory, so that a read never waits for a write."""

from collections.abc import Iterable

from tortoise.expressions import Q

from hardwon.accounts.actor import Actor
from hardwon.core.clock import now
from hardwon.core.paging import page_size
from hardwon.entries.models import Entry
from hardwon.retrieval.actions import add_reads
from hardwon.retrieval.models import EntryRead, ReadKind

_noted: dict[str, tuple[Actor, str, ReadKind, int]] = {}


def record(actor: Actor, entry_ids: Iterable[str], via: ReadKind = ReadKind.READ) -> None:
    if actor.is_agent:
        for entry_id in entry_ids:
            key = f"{entry_id}:{actor.token_id}:{actor.project_id or ''}:{via}"
            _noted[key] = actor, entry_id, via, _noted[key][3] + 1 if key in _noted else 1


async def flush() -> None:
    moment = now()
    reads = [
        {
            "id": key,
            "entry_id": entry_id,
            "via": via,
            "actor_kind": actor.kind,
            "token_id": actor.token_id,
            "person_id": actor.person_id,
            "project_id": actor.project_id,
            "task_id": actor.task_id,
            "stage": actor.stage,
            "count": count,
            "last_read_at": moment,
        }
        for key, (actor, entry_id, via, count) in _noted.items()
    ]
    _noted.clear()
    await add_reads(reads)


async def readers(actor: Actor, entry: Entry, first: int) -> list[EntryRead]:
    """Newest first. An organisation's entry is also read in projects that the caller can't open: those stay out."""
    visible = Q(project_id=None) | Q(project_id__in=list(actor.projects))
    return await EntryRead.filter(visible, entry_id=entry.id).order_by("-last_read_at", "id").limit(page_size(first))
