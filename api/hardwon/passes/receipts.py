"""Which notifications a person has read."""

from collections.abc import Collection

from tortoise.expressions import Subquery

from hardwon.accounts.actor import Actor
from hardwon.accounts.models import Person
from hardwon.core import sql
from hardwon.passes.models import Receipt
from hardwon.passes.queries import notifications


async def read_through(person_id: str) -> int:
    """The `seq` up to which everything counts as read. What ended before a person was added is no news to them."""
    mark = await Receipt.get_or_none(person_id=person_id, and_earlier=True) or await sql.by_id(Person, person_id)
    return mark.seq if mark else 0


async def unread_count(actor: Actor) -> int:
    singly = Subquery(Receipt.filter(person_id=actor.person_id).values("seq"))
    later = notifications(actor).filter(seq__gt=await read_through(actor.person_id or ""))
    return await later.exclude(seq__in=singly).count()


async def are_read(keys: Collection[tuple[str, int]]) -> dict[tuple[str, int], bool]:
    """Each key is a person's id and a notification's `seq`."""
    through = {id: await read_through(id) for id in {id for id, _ in keys}}
    found = Receipt.filter(person_id__in=list(through), seq__in=[seq for _, seq in keys])
    singly = set(await found.values_list("person_id", "seq"))
    return {(id, seq): seq <= through[id] or (id, seq) in singly for id, seq in keys}
