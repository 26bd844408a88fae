"""Redis, real or in this process. It only hurries news along: whatever it loses is found again in the database."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import orjson
from arq import ArqRedis
from redis.asyncio import ConnectionPool
from redis.exceptions import RedisError

from hardwon.settings import settings

log = logging.getLogger(__name__)

QUEUE = "hardwon:jobs"
_CHANNEL = "hardwon:news"
_TIMEOUT_SECONDS = 5

_redis: ArqRedis | None = None


def _pool() -> ConnectionPool:
    if url := settings().redis_url:
        return ConnectionPool.from_url(url, socket_connect_timeout=_TIMEOUT_SECONDS, socket_timeout=_TIMEOUT_SECONDS)
    from fakeredis import FakeAsyncRedis

    return FakeAsyncRedis().connection_pool


@asynccontextmanager
async def connected() -> AsyncIterator[None]:
    global _redis
    # arq's default, pickle, would run whatever someone with access to Redis put there.
    _redis = ArqRedis(_pool(), job_serializer=orjson.dumps, job_deserializer=orjson.loads, default_queue_name=QUEUE)
    try:
        yield
    finally:
        await _redis.aclose(close_connection_pool=True)


def redis() -> ArqRedis:
    assert _redis is not None, "the transport is not connected"
    return _redis


async def enqueue(function: str, *ids: str, job_id: str | None = None) -> None:
    try:
        await redis().enqueue_job(function, *ids, _job_id=job_id)
    except RedisError as error:
        log.warning("Redis didn't take the job %s, which will be queued again: %s", function, error)


async def enqueue_once(function: str, id: str, seconds: float = 30) -> None:
    """Not if it is queued or running. The job's id changes every `seconds`, as arq keeps a dead worker's for long."""
    await enqueue(function, id, job_id=f"{function}:{id}:{int(time.time() / seconds)}")


async def announce(organisation_id: str) -> None:
    """Tells every process that subscribers of this organisation have something to look at."""
    try:
        await redis().publish(_CHANNEL, organisation_id)
    except RedisError as error:
        log.warning("Redis didn't take an announcement, so subscribers will hear a little later: %s", error)


async def listen(hear: Callable[[str], None]) -> None:
    """Passes on announcements until cancelled."""
    while True:
        try:
            async with redis().pubsub(ignore_subscribe_messages=True) as channel:
                await channel.subscribe(_CHANNEL)
                while True:
                    if message := await channel.get_message(timeout=_TIMEOUT_SECONDS / 2):
                        hear(message["data"].decode())
        except RedisError:
            await asyncio.sleep(1)
