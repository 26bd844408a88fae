"""Whose pass runs next.

A job in the passes' queue is a ticket for one pass, and names none. The worker that draws it asks the database which
organisation's turn it is, so a thousand passes queued by one organisation keep another's waiting for one free place.
"""

import time

from arq import ArqRedis

from hardwon.core import transport
from hardwon.core.kinds import PassState
from hardwon.core.sql import rows
from hardwon.passes.models import Pass
from hardwon.settings import settings

_NEXT = """
SELECT organisation_id FROM pass AS queued WHERE state = $1 GROUP BY organisation_id ORDER BY
    (SELECT count(*) FROM pass WHERE state = $2 AND organisation_id = queued.organisation_id),
    (SELECT started_at FROM pass WHERE organisation_id = queued.organisation_id AND started_at IS NOT NULL
        ORDER BY seq DESC LIMIT 1) NULLS FIRST,
    min(created_at)
LIMIT 1
"""


async def next_organisation() -> str | None:
    """Of those with a pass queued, the one with the fewest running, and then the one served longest ago."""
    return next((id for (id,) in await rows(_NEXT, PassState.QUEUED.value, PassState.RUNNING.value)), None)


async def issue_ticket() -> bool:
    return await transport.enqueue("run_pass", queue=transport.PASSES)


async def replace_lost_tickets() -> None:
    """One too many costs a worker one statement."""
    queued = await Pass.filter(state=PassState.QUEUED).count()
    if queued and (held := await transport.if_prompt(_count_tickets)) is not None:
        for _ in range(queued - held):
            if not await issue_ticket():
                return


async def _count_tickets(redis: ArqRedis) -> int:
    """Less the oldest, if it is stale: a worker may have died while drawing it, and arq then holds it for hours."""
    stale = (time.time() - settings().pass_lease_seconds) * 1000
    if oldest := await redis.zrangebyscore(transport.PASSES, 0, stale, start=0, num=1):
        await redis.zrem(transport.PASSES, *oldest)
    return int(await redis.zcard(transport.PASSES))
