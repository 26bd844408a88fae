"""Verifies a delivery, reads it and stores it. A job does the rest, since a forge waits only ten seconds."""

import asyncio
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import parse_qs

import orjson
from pydantic import ValidationError

from hardwon.core.errors import forbidden, invalid
from hardwon.core.sealing import Unsealable, unseal
from hardwon.forges import github, gitlab
from hardwon.forges.actions.deliveries import store_delivery
from hardwon.forges.actions.hooks import note_refusal
from hardwon.forges.events import Event, Ignored, kept_line
from hardwon.forges.models import Forge, ForgeDelivery, ForgeDeliveryState, ForgeHook

_FORGES = {Forge.GITHUB: github, Forge.GITLAB: gitlab}


@dataclass(frozen=True)
class _Reading:
    name: str
    state: ForgeDeliveryState
    result: str = ""
    event: Event | None = None


async def receive(hook: ForgeHook, headers: Mapping[str, str], body: bytes) -> ForgeDelivery:
    reading = await asyncio.to_thread(_read, hook, headers, body)
    if reading is None:
        await note_refusal(hook)
        raise forbidden("The signature doesn't match. Enter this project's webhook secret again, or make a new one.")
    digest = hashlib.sha256(reading.name.encode() + body).hexdigest()
    delivery = await store_delivery(hook, digest, reading.name, reading.state, reading.result, reading.event)
    if reading.state is ForgeDeliveryState.FAILED:
        raise invalid(reading.result)
    return delivery


def _read(hook: ForgeHook, headers: Mapping[str, str], body: bytes) -> _Reading | None:
    """None if it isn't genuine."""
    forge = _FORGES[hook.forge]
    try:
        if not forge.is_genuine(unseal(hook.secret), headers, body):
            return None
    except Unsealable:
        return None
    event = headers.get(forge.EVENT_HEADER, "")
    name = kept_line(event) or "unnamed"
    if not isinstance(payload := _decoded(body), dict):
        return _Reading(name, ForgeDeliveryState.FAILED, "The body is not a JSON object.")
    if isinstance(action := forge.action_of(payload), str):
        name = kept_line(f"{name}: {action}")
    try:
        return _Reading(name, ForgeDeliveryState.PENDING, event=forge.read(event, payload))
    except Ignored as reason:
        return _Reading(name, ForgeDeliveryState.IGNORED, str(reason))
    except ValidationError as error:
        field = kept_line(".".join(map(str, error.errors()[0]["loc"])))
        return _Reading(name, ForgeDeliveryState.FAILED, f"The payload's `{field}` is missing or malformed.")


def _decoded(body: bytes) -> object:
    # A form is what GitHub sends unless it is told otherwise.
    is_form = body.startswith(b"payload=")
    try:
        return orjson.loads(parse_qs(body.decode(), keep_blank_values=True)["payload"][0] if is_form else body)
    except ValueError:
        return None
