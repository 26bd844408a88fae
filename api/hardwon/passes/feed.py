"""Delivers notifications to subscribers, from the database and in commit order.

Redis only says when to look. One watcher looks for all of an organisation's subscribers in this process, and looks
anyway every few seconds, so a lost announcement is a delay and nothing more.
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from dataclasses import dataclass, field

from hardwon.accounts.actor import Actor
from hardwon.accounts.authentication import refreshed
from hardwon.core.background import logging_failure
from hardwon.core.clock import now
from hardwon.core.transactions import latest_numbers
from hardwon.passes.models import Notification

LOOK_SECONDS = 2
_BATCH = 200


class AccessEnded(Exception):
    """The subscriber's token was revoked or ran out."""


@dataclass
class _Sighting:
    """The organisation at one moment, and the notifications up to it, fetched once for each cursor."""

    organisation_id: str
    seq: int
    access_version: int
    _fetches: dict[int, asyncio.Future[list[Notification]]] = field(default_factory=dict)

    async def since(self, cursor: int) -> list[Notification]:
        if cursor not in self._fetches:
            found = Notification.filter(organisation_id=self.organisation_id, seq__gt=cursor, seq__lte=self.seq)
            self._fetches[cursor] = asyncio.ensure_future(found.order_by("seq").limit(_BATCH))
        return await asyncio.shield(self._fetches[cursor])


class _Watcher:
    def __init__(self, organisation_id: str) -> None:
        self.organisation_id = organisation_id
        self.subscribers = 0
        self.latest: _Sighting | None = None
        self.announced = asyncio.Event()
        self.looked = asyncio.Event()
        self.task = asyncio.create_task(self._watch())

    async def after(self, seen: _Sighting | None) -> _Sighting:
        while self.latest is None or self.latest is seen:
            await self.looked.wait()
        return self.latest

    async def _watch(self) -> None:
        while True:
            self.announced.clear()
            await logging_failure(self._look())
            with suppress(TimeoutError):
                await asyncio.wait_for(self.announced.wait(), LOOK_SECONDS)

    async def _look(self) -> None:
        seq, access_version = await latest_numbers(self.organisation_id)
        self.latest = _Sighting(self.organisation_id, seq, access_version)
        self.looked.set()
        self.looked.clear()


_watchers: dict[str, _Watcher] = {}


def hear(organisation_id: str) -> None:
    if watcher := _watchers.get(organisation_id):
        watcher.announced.set()


async def follow(
    actor: Actor, project_id: str | None, after: str | None
) -> AsyncGenerator[tuple[Actor, Notification], None]:
    """Each notification once, with the subscriber's access as it then is. Without a cursor, from now on."""
    if project_id is not None:
        actor.project(project_id)
    cursor = actor.seq if after is None else min(actor.cursors.position(after), actor.seq)
    id = actor.organisation_id
    watcher = _watchers[id] = _watchers.get(id) or _Watcher(id)
    watcher.subscribers += 1
    try:
        sighting = None
        if cursor < actor.seq:
            watcher.announced.set()
        while True:
            sighting = await watcher.after(sighting)
            actor = await _still_allowed(actor, sighting)
            while cursor < sighting.seq:
                batch = await sighting.since(cursor)
                cursor = batch[-1].seq if len(batch) == _BATCH else sighting.seq
                for notification in batch:
                    if notification.project_id in actor.projects and project_id in (None, notification.project_id):
                        yield actor, notification
    finally:
        watcher.subscribers -= 1
        if not watcher.subscribers:
            _watchers.pop(id).task.cancel()


async def _still_allowed(actor: Actor, sighting: _Sighting) -> Actor:
    expired = actor.expires_at is not None and actor.expires_at <= now()
    if not expired and actor.organisation.access_version >= sighting.access_version:
        return actor
    if (current := await refreshed(actor)) is None:
        raise AccessEnded
    return current
