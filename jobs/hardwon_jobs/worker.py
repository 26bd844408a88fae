"""The arq worker. Its jobs take ids, and are safe to run twice."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from arq.worker import Worker
from redis.exceptions import RedisError

from hardwon.core import background, transport
from hardwon.settings import settings
from hardwon_jobs import upkeep
from hardwon_jobs.deliveries import end_pull_request, handle_forge_delivery, send_deliveries
from hardwon_jobs.passes import run_pass
from hardwon_jobs.probes import probe_model, probe_repository

log = logging.getLogger(__name__)

JOBS: list[Any] = [run_pass, handle_forge_delivery, end_pull_request, send_deliveries, probe_model, probe_repository]

# A pass is bounded by its lease and its tokens. This only keeps arq's own time-out from ending it first.
_JOB_SECONDS = 6 * 3600


def _worker() -> Worker:
    redis = transport.redis()
    return Worker(
        JOBS,
        redis_pool=redis,
        queue_name=transport.QUEUE,
        job_serializer=redis.job_serializer,
        job_deserializer=redis.job_deserializer,
        handle_signals=False,
        max_jobs=settings().worker_jobs,
        job_timeout=_JOB_SECONDS,
        poll_delay=0.05,
        keep_result=0,
        health_check_interval=10,
        log_results=False,
    )


@asynccontextmanager
async def working() -> AsyncIterator[None]:
    """Takes jobs for as long as the block runs. Jobs still running at its end are cancelled."""
    jobs: set[asyncio.Task[Any]] = set()

    async def take_jobs() -> None:
        # arq's worker gives up when Redis drops. Its jobs go on, and a new worker takes over.
        while True:
            worker = _worker()
            try:
                await worker.main()
            except (RedisError, OSError) as error:
                log.warning("Lost Redis, and will try again: %s", error)
            finally:
                jobs.difference_update([job for job in jobs if job.done()])
                jobs.update(worker.tasks.values())
            await asyncio.sleep(1)

    try:
        async with background.alongside(take_jobs(), *upkeep.chores()):
            yield
    finally:
        await background.cancel(jobs)
