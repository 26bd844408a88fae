"""Makes the links by which people get in. Hardwon sends no e-mail: whoever makes a link passes it on."""

import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from hardwon.accounts import queries as accounts
from hardwon.accounts.actions.members import add_member
from hardwon.accounts.actor import Actor, Permission
from hardwon.accounts.authentication import digest_of
from hardwon.accounts.models import Person
from hardwon.core.clock import now
from hardwon.core.errors import forbidden
from hardwon.core.kinds import Role
from hardwon.core.transactions import action, transact_unowned
from hardwon.journal.actions import record
from hardwon.journal.models import AuditAction
from hardwon.signin import queries
from hardwon.signin.models import Account, Link, Purpose

# The admin's page for each kind of link, and the days for which it works.
_TERMS = {
    Purpose.SETUP: ("setup", 1),
    Purpose.INVITATION: ("join", 7),
    Purpose.RESET: ("reset", 1),
    Purpose.DEMO: ("demo", 7),
}


@dataclass(frozen=True)
class NewLink:
    purpose: Purpose
    # The secret is its fragment, which browsers keep out of requests and so out of proxies' logs.
    path: str
    expires_at: datetime
    person: Person | None


async def setup_link() -> NewLink:
    """Earlier ones stay good, since each replica prints its own."""
    return await transact_unowned(lambda: _make(Purpose.SETUP))


@action
async def invite_member(actor: Actor, email: str, role: Role, name: str | None = None) -> NewLink:
    return await member_link(actor, (await add_member(actor, email, role, name)).id)


@action
async def member_link(actor: Actor, person_id: str) -> NewLink:
    """An invitation for a member who can't sign in yet, or else a password reset. It replaces their last link."""
    actor.require(Permission.ADMINISTER)
    person = await accounts.member(actor, person_id)
    if actor.person_id is not None and await queries.belongs_elsewhere(person):
        raise forbidden(
            f"The password of {person.email} also opens another organisation, so no owner may reset it. "
            "Whoever runs the server can, with `hardwon org link`."
        )
    purpose, what = (Purpose.RESET, "a password reset") if person.account_id else (Purpose.INVITATION, "an invitation")
    await record(actor, AuditAction.MEMBER_UPDATED, f"Made {what} link for {person.email}")
    return await _make(purpose, person, actor.person_id)


@action
async def demo_link(person: Person) -> NewLink:
    """Opens the sample organisation with no password."""
    if person.account_id is None:
        person.account_id = (await Account.create()).id
        await person.save(update_fields=["account_id"])
    return await _make(Purpose.DEMO, person)


async def _make(purpose: Purpose, person: Person | None = None, maker_id: str | None = None) -> NewLink:
    page, days = _TERMS[purpose]
    secret, expires_at = secrets.token_urlsafe(24), now() + timedelta(days=days)
    if person is not None:
        await Link.filter(person_id=person.id).delete()
    await Link.create(
        purpose=purpose,
        digest=digest_of(secret),
        person_id=person.id if person else None,
        maker_id=maker_id,
        expires_at=expires_at,
    )
    return NewLink(purpose, f"/{page}#{secret}", expires_at, person)
