"""Receivers of notifications, and the outbox that is also their delivery log."""

from enum import auto

from tortoise import fields
from tortoise.fields import Field

from hardwon.core import columns
from hardwon.core.columns import Owned
from hardwon.core.kinds import Kind


class WebhookFormat(Kind):
    JSON = auto()
    SLACK = auto()


class DeliveryState(Kind):
    PENDING = auto()
    DELIVERED = auto()
    FAILED = auto()


class Webhook(Owned):
    name = columns.text()
    # None for every project that isn't restricted.
    project_id = columns.optional_text()
    format = columns.choice(WebhookFormat)
    enabled = columns.flag(True)
    # Both sealed: a chat service's URL is itself the credential.
    url = columns.text()
    secret = columns.text()
    # The part of the URL that may be shown.
    origin = columns.text()
    # A worker is sending to it until then. One at a time, so that a slow receiver holds up no one else.
    lease_until = columns.optional_moment()

    class Meta:
        table = "webhook"
        indexes = (("organisation_id", "seq"),)


class WebhookDelivery(Owned):
    webhook_id = columns.text()
    # None for a test.
    notification_id = columns.optional_text()
    pass_id = columns.optional_text()
    state = columns.choice(DeliveryState)
    attempts = columns.count()
    # Set for as long as it is pending.
    due_at = columns.optional_moment()
    attempted_at = columns.optional_moment()
    status: Field[int | None] = fields.IntField(null=True)
    error = columns.optional_text()
    # Written for the first attempt, and the same for every later one.
    body = columns.optional_text()

    class Meta:
        table = "webhook_delivery"
        indexes = (("webhook_id", "seq"), ("due_at",), ("created_at",))
