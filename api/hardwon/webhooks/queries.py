"""The webhooks and deliveries that an organisation's owner may see."""

from tortoise.queryset import QuerySet

from hardwon.accounts.actor import Actor, Permission
from hardwon.core.errors import not_found
from hardwon.webhooks.models import Webhook, WebhookDelivery


def webhooks(actor: Actor) -> QuerySet[Webhook]:
    actor.require(Permission.ADMINISTER)
    return Webhook.filter(organisation_id=actor.organisation_id)


async def get_webhook(actor: Actor, id: str) -> Webhook:
    if (webhook := await webhooks(actor).get_or_none(id=id)) is None:
        raise not_found("webhook")
    return webhook


def deliveries(actor: Actor) -> QuerySet[WebhookDelivery]:
    actor.require(Permission.ADMINISTER)
    return WebhookDelivery.filter(organisation_id=actor.organisation_id)
