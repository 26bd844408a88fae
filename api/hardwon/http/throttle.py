"""Counts requests per minute: in Redis where there is one, so that replicas share the count."""

import time
from collections import defaultdict
from dataclasses import dataclass

from arq import ArqRedis

from hardwon.core.transport import if_prompt
from hardwon.settings import settings


@dataclass
class _Tally:
    here: int = 0
    told: int = 0
    elsewhere: int = 0


_minute = 0
_tallies: defaultdict[str, _Tally] = defaultdict(_Tally)


async def count_request(key: str, amount: int = 1, *, slack: int = 0) -> int:
    """How many have come under this key in this minute, this one included. Without Redis, this process's own count.

    Redis is told only when more than `slack` have gathered, so the count can lack that many of each other process's.
    """
    global _minute
    if (minute := int(time.time() // 60)) != _minute:
        _minute = minute
        _tallies.clear()
    tally = _tallies[key]
    here = tally.here = tally.here + amount
    if settings().redis_url is None or abs(untold := here - tally.told) <= slack:
        return here + tally.elsewhere
    name, tally.told = f"hardwon:rate:{minute}:{key}", here

    async def tell(redis: ArqRedis) -> int:
        shared: int = await redis.incr(name, untold)
        if shared == untold:
            await redis.expire(name, 120)
        return shared

    elsewhere = tally.elsewhere = max((await if_prompt(tell) or 0) - here, 0)
    return here + elsewhere
