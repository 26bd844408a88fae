"""Invitations, password resets and one's own name. Signing in itself is under /auth/."""

from datetime import datetime

import strawberry
from strawberry import ID

from hardwon.accounts import models
from hardwon.accounts.actions import members
from hardwon.accounts.actor import Permission
from hardwon.core.kinds import Role
from hardwon.graphql.accounts import PersonPayload
from hardwon.graphql.context import Info
from hardwon.graphql.fields import derived, mutation
from hardwon.graphql.types.accounts import Person
from hardwon.graphql.types.payloads import Payload, result
from hardwon.http.origins import own_url
from hardwon.signin.actions import links


@strawberry.type(description="A link to pass on to a member. It works once.")
class MemberLinkPayload(Payload):
    person: Person | None = result("Who it is for.", lambda link: link.person)
    url: str | None = derived(
        "Shown once.", lambda outcome, info: outcome.value and own_url(info.context.connection) + outcome.value.path
    )
    expires_at: datetime | None = result("When it stops working.", lambda link: link.expires_at)


@strawberry.type
class Mutation:
    @mutation(Permission.ADMINISTER, MemberLinkPayload, "Adds a member, and makes their invitation link.")
    async def member_invite(self, info: Info, email: str, role: Role, name: str | None = None) -> links.NewLink:
        return await links.invite_member(info.context.actor, email, role, name)

    @mutation(
        Permission.ADMINISTER,
        MemberLinkPayload,
        "Replaces a member's link: an invitation until they have joined, and then a password reset. "
        "Refused for someone whose password also opens another organisation.",
    )
    async def member_link(self, info: Info, id: ID) -> links.NewLink:
        return await links.member_link(info.context.actor, id)

    @mutation(Permission.MEMBER, PersonPayload, "Changes the caller's own name in this organisation.")
    async def profile_update(self, info: Info, name: str) -> models.Person:
        return await members.rename_self(info.context.actor, name)
