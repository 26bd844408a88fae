"""Adds people to an organisation, changes their roles, and removes them."""

import re

from hardwon.accounts import queries
from hardwon.accounts.actions.access import record_access_change
from hardwon.accounts.actions.tokens import end_tokens
from hardwon.accounts.actor import Actor, Permission
from hardwon.accounts.models import Credential, Person, ProjectMember, Token
from hardwon.core import text
from hardwon.core.clock import now
from hardwon.core.errors import ErrorCode, Refusal, invalid
from hardwon.core.kinds import Role
from hardwon.core.transactions import action, transaction
from hardwon.journal.actions import record
from hardwon.journal.models import AuditAction


def checked_email(email: str) -> str:
    email = text.label(email, "email").lower()
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", email):
        raise invalid("That is not an e-mail address.", "email")
    return email


@action
async def add_member(actor: Actor, email: str, role: Role, name: str | None = None) -> Person:
    actor.require(Permission.ADMINISTER)
    email = checked_email(email)
    name = text.label(name or email.partition("@")[0], "name")
    if await queries.members(actor).filter(email=email).exists():
        raise Refusal(ErrorCode.DUPLICATE, f"{email} is a member already.", field=["email"])
    person = await Person.create(
        organisation_id=actor.organisation_id, seq=transaction().next_seq(), email=email, name=name, role=role
    )
    await record_access_change(actor, AuditAction.MEMBER_ADDED, f"Added {email} as {role.lower()}")
    return person


@action
async def set_role(actor: Actor, person_id: str, role: Role) -> Person:
    actor.require(Permission.ADMINISTER)
    person = await queries.member(actor, person_id)
    if role is not person.role:
        await _keep_an_owner(actor, person)
        await end_tokens(Token.filter(person_id=person.id, kind=Credential.SERVICE))
        person.role = role
        await person.save()
        await record_access_change(actor, AuditAction.MEMBER_UPDATED, f"Made {person.email} {role.lower()}")
    return person


@action
async def rename_self(actor: Actor, name: str) -> Person:
    actor.require(Permission.MEMBER)
    person = await queries.member(actor, actor.person_id or "")
    if (name := text.label(name, "name")) != person.name:
        person.name = name
        await person.save()
        await record(actor, AuditAction.MEMBER_UPDATED, f"{person.email} is now called {name}")
    return person


@action
async def remove_member(actor: Actor, person_id: str) -> Person:
    actor.require(Permission.ADMINISTER)
    person = await queries.member(actor, person_id)
    await _keep_an_owner(actor, person)
    person.removed_at = now()
    await person.save()
    await ProjectMember.filter(person_id=person.id).delete()
    await end_tokens(Token.filter(person_id=person.id))
    await record_access_change(actor, AuditAction.MEMBER_REMOVED, f"Removed {person.email}")
    return person


async def _keep_an_owner(actor: Actor, leaving: Person) -> None:
    if not await queries.members(actor).filter(role=Role.OWNER).exclude(id=leaving.id).exists():
        raise invalid("An organisation needs an owner. Make someone else an owner first.")
