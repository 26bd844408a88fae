"""What `serve` prints as it starts."""

import ipaddress
import os
import shlex
from contextlib import suppress

from hardwon.accounts.models import Person
from hardwon.cli.output import say
from hardwon.client.setup.program import typed_command
from hardwon.core import database
from hardwon.core.kinds import Role
from hardwon.settings import settings
from hardwon.signin import queries
from hardwon.signin.actions.links import NewLink, setup_link
from hardwon.signin.models import Account


async def greet(host: str, port: int, demo: NewLink | None = None) -> None:
    listening = _url(host, port)
    with suppress(ValueError):
        if ipaddress.ip_address(host).is_unspecified:  # No browser opens 0.0.0.0.
            host = "localhost"
    url = settings().public_url or _url(host, port)
    lines = [f"Hardwon is listening on {listening}"]
    lines.append(f"  Storage: {'PostgreSQL' if database.is_postgres() else database.sqlite_file()}")
    if settings().redis_url:
        lines.append(f"  Passes:  run by `{typed_command()} worker`, which you start separately")
    else:
        lines.append(f"  Model:   {settings().model or 'none; set HARDWON_MODEL so that passes can draw lessons'}")
    if demo:
        lines += ["", "To look around the sample data, open:", f"  {url}{demo.path}"]
    if await queries.needs_setup():
        lines += ["", "To set up your organisation, open this link. It works once, within a day:"]
        lines.append(f"  {url}{(await setup_link()).path}")
    elif not await Account.exists() and (owner := await _first_owner()):
        arguments = shlex.join([owner.organisation.key, owner.email, "--url", url])
        lines += ["", "Nobody can sign in to the admin yet. This prints a link for its owner:"]
        lines.append(f"  {_storage()}{typed_command()} org link {arguments}")
    say("\n".join(lines))


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def _first_owner() -> Person | None:
    return await Person.filter(role=Role.OWNER, removed_at=None).select_related("organisation").order_by("id").first()


def _storage() -> str:
    is_set = os.environ.get("HARDWON_DATA_DIR") and not database.is_postgres()
    return f"HARDWON_DATA_DIR={shlex.quote(str(settings().data_dir))} " if is_set else ""
