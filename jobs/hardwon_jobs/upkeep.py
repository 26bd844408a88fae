"""A worker's chores. They read from the database what is due, so they also find whatever Redis has lost."""

from collections.abc import Coroutine
from typing import Any

from hardwon.core.background import repeat
from hardwon.core.clock import now
from hardwon.core.transport import enqueue_once
from hardwon.forges.models import ForgeDelivery, PullRequest
from hardwon.operations.actions.retention import prune_logs
from hardwon.webhooks.models import WebhookDelivery
from hardwon.work.actions.tasks import stop_silent_tasks

_DUE = (
    (ForgeDelivery, "id", "handle_forge_delivery"),
    (PullRequest, "id", "end_pull_request"),
    (WebhookDelivery, "webhook_id", "send_deliveries"),
)
_AT_ONCE = 1_000


def chores() -> list[Coroutine[Any, Any, None]]:
    return [repeat(_queue_due, 2), repeat(stop_silent_tasks, 10), repeat(prune_logs, 3600)]


async def _queue_due() -> None:
    for table, column, job in _DUE:
        for (id,) in await table.filter(due_at__lte=now()).distinct().limit(_AT_ONCE).values_list(column):
            await enqueue_once(job, id)
