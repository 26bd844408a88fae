"""Counts requests per minute: in Redis where there is one, so that replicas share the count."""

import time
from collections import Counter

from arq import ArqRedis

from hardwon.core.transport import if_prompt
from hardwon.settings import settings

_minute = 0
_counts: Counter[str] = Counter()


async def count_request(key: str, amount: int = 1) -> int:
    """How many have come under this key in this minute, this one included. Without Redis, this process's own count."""
    global _minute
    if (minute := int(time.time() // 60)) != _minute:
        _minute = minute
        _counts.clear()
    _counts[key] += amount
    local = _counts[key]
    if settings().redis_url is None:
        return local
    name = f"hardwon:rate:{minute}:{key}"

    async def count(redis: ArqRedis) -> int:
        shared: int = await redis.incr(name, amount)
        if shared == amount:
            await redis.expire(name, 120)
        return shared

    return max(await if_prompt(count) or 0, local)
