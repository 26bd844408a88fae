"""The operator's commands on organisations. They work on the database directly, with the server up or down."""

from typing import Annotated

import typer

from hardwon.accounts import queries
from hardwon.accounts.actions.organisations import create_organisation
from hardwon.accounts.actions.tokens import grant_personal_token
from hardwon.accounts.authentication import system_actor
from hardwon.accounts.models import Organisation
from hardwon.cli.output import AsJson, print_json, say
from hardwon.cli.storage import run
from hardwon.core.errors import not_found
from hardwon.runtime import storage

org = typer.Typer(help="Manage organisations, directly in the database.", no_args_is_help=True, rich_markup_mode=None)

Key = Annotated[str, typer.Argument(help="The organisation's short name.")]


@org.command()
def create(
    key: Key,
    owner: Annotated[str, typer.Option(help="The first owner's e-mail address.")],
    name: Annotated[str | None, typer.Option(help="Its name for people.")] = None,
    json: AsJson = False,
) -> None:
    """Make an organisation, and print its owner's token."""

    async def command() -> str | None:
        async with storage():
            await create_organisation(key, owner, name=name)
            return await personal_token(key, owner)

    _show(run(command()), json)


@org.command()
def token(
    key: Key, email: Annotated[str, typer.Argument(help="A member's e-mail address.")], json: AsJson = False
) -> None:
    """Make a personal token for a member who has none."""

    async def command() -> str | None:
        async with storage():
            return await personal_token(key, email)

    _show(run(command()), json)


async def personal_token(key: str, email: str) -> str | None:
    if (organisation := await Organisation.get_or_none(key=key)) is None:
        raise not_found("organisation")
    operator = await system_actor(organisation.id)
    if (person := await queries.members(operator).get_or_none(email=email.strip().lower())) is None:
        raise not_found("member")
    return (await grant_personal_token(operator, person)).secret


def _show(secret: str | None, json: bool) -> None:
    if json:
        print_json({"token": secret})
    else:
        say(f"The token is shown only this once:\n\n  export HARDWON_TOKEN={secret}")
