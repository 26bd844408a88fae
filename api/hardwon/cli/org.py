"""The operator's commands on organisations. They work on the database directly, with the server up or down."""

import shlex
from typing import Annotated

import typer

from hardwon.accounts import queries
from hardwon.accounts.actions.organisations import create_organisation
from hardwon.accounts.actions.projects import create_project
from hardwon.accounts.actions.tokens import grant_personal_token
from hardwon.accounts.actor import Actor
from hardwon.accounts.authentication import system_actor
from hardwon.accounts.models import Organisation, Person
from hardwon.cli.output import AsJson, print_json, say
from hardwon.cli.storage import run
from hardwon.client.setup.program import typed_command
from hardwon.core.errors import invalid
from hardwon.core.transactions import transact_unowned
from hardwon.runtime import storage
from hardwon.settings import settings
from hardwon.signin.actions.links import NewLink, member_link

org = typer.Typer(help="Manage organisations, directly in the database.", no_args_is_help=True, rich_markup_mode=None)

Key = Annotated[str, typer.Argument(help="The organisation's short name.")]

_LISTED = 20


@org.command()
def create(
    key: Key,
    owner: Annotated[str, typer.Option(help="The first owner's e-mail address.")],
    name: Annotated[str | None, typer.Option(help="Its name for people.")] = None,
    project: Annotated[str | None, typer.Option(metavar="KEY", help="Also make its first project.")] = None,
    json: AsJson = False,
) -> None:
    """Make an organisation, and print its owner's token."""

    async def make() -> None:
        person = await create_organisation(key, owner, name=name)
        if project is not None:
            await create_project(await system_actor(person.organisation_id), project, project)

    async def command() -> str | None:
        async with storage():
            await transact_unowned(make)
            return await personal_token(key, owner)

    _show(run(command()), json)
    if not json:
        say(f"\nFor a link to sign in to the admin:\n\n  {typed_command()} org link {shlex.join([key, owner])}")


@org.command()
def token(
    key: Key, email: Annotated[str, typer.Argument(help="A member's e-mail address.")], json: AsJson = False
) -> None:
    """Make a personal token for a member."""

    async def command() -> str | None:
        async with storage():
            return await personal_token(key, email)

    _show(run(command()), json)


@org.command()
def link(
    key: Key,
    email: Annotated[str, typer.Argument(help="A member's e-mail address.")],
    url: Annotated[str | None, typer.Option(help="The server's address. Default: HARDWON_PUBLIC_URL.")] = None,
    json: AsJson = False,
) -> None:
    """Print a link at which a member sets a password: their first, or one in place of a lost one."""

    async def command() -> NewLink:
        async with storage():
            operator, person = await _member(key, email)
            return await member_link(operator, person.id)

    made = run(command())
    address = (url or settings().public_url or "http://127.0.0.1:8420").rstrip("/") + made.path
    if json:
        print_json({"url": address, "expiresAt": made.expires_at.isoformat()})
    else:
        say(f"This link works once, until {made.expires_at:%Y-%m-%d %H:%M} UTC:\n\n  {address}")


async def personal_token(key: str, email: str) -> str | None:
    return (await grant_personal_token(*await _member(key, email))).secret


async def _member(key: str, email: str) -> tuple[Actor, Person]:
    if (organisation := await Organisation.get_or_none(key=key)) is None:
        keys = [each.key for each in await Organisation.all().order_by("key").limit(_LISTED)]
        known = f"Keys: {', '.join(keys)}." if keys else "It has none: check HARDWON_DATA_DIR or HARDWON_DATABASE_URL."
        raise invalid(f"No such organisation in this database. {known}")
    operator = await system_actor(organisation.id)
    if (person := await queries.members(operator).get_or_none(email=email.strip().lower())) is None:
        raise invalid(f"The organisation {key} has no member {email}.")
    return operator, person


def _show(secret: str | None, json: bool) -> None:
    if json:
        print_json({"token": secret})
    else:
        say(f"The token is shown only this once:\n\n  export HARDWON_TOKEN={secret}")
