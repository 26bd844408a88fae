"""Who a command acts as: any reader, or a person."""

import atexit
import json
import os
import sys
from contextlib import suppress
from getpass import getpass
from typing import Annotated

import typer

from hardwon.cli.output import say
from hardwon.client import ClientError, NotConnected
from hardwon.client.config import HOW_TO_CONNECT, Target, find_target, reader_target
from hardwon.client.server import Server
from hardwon.core.ids import TOKEN_PREFIXES

Project = Annotated[
    str | None, typer.Option("--project", metavar="KEY", help="The project. Default: the connected one.")
]
Spaces = Annotated[list[str] | None, typer.Option("--space", metavar="KEY", help="Also read this space. Repeatable.")]


def as_reader() -> Server:
    """With HARDWON_TOKEN, or else the assistant token that `connect` saved."""
    return Server(reader_target())


def as_person(url: str | None = None, *, for_long: bool = False) -> Server:
    """With HARDWON_TOKEN, or else a password or token typed now. None is saved: an agent can run these commands."""
    found = find_target(url=url)
    target = Target(found.url, os.environ.get("HARDWON_TOKEN", ""), found.project, found.spaces)
    if not target.url:
        raise NotConnected(f"No server is named. {HOW_TO_CONNECT}")
    if not target.token:
        if not sys.stdin.isatty():
            raise NotConnected("This needs a personal token: set HARDWON_TOKEN, or run it in a terminal to be asked.")
        if for_long:  # A password's session lasts an hour, and the work after that would be lost.
            target.token = getpass(f"Personal token for {target.url}: ").strip()
        else:
            target.token = _ask_for_token(Server(Target(target.url)))
    return Server(target)


def _ask_for_token(server: Server) -> str:
    """A password buys a session that ends with the command."""
    say(f"Sign in to {server.target.url}", err=True)
    email = typer.prompt("E-mail address (or Enter, to paste a personal token)", "", show_default=False, err=True)
    if not email.strip():
        return getpass("Personal token: ").strip()
    if email.strip().startswith(tuple(TOKEN_PREFIXES.values())) and "@" not in email:
        return str(email.strip())
    form = {"email": email, "password": getpass("Password: ")}
    while not (answer := server.post("/auth/token", json.dumps(form).encode()))["token"]:
        form["organisation"] = typer.prompt(f"Which organisation? ({', '.join(answer['organisations'])})", err=True)
    atexit.register(_sign_out, Server(Target(server.target.url, answer["token"]), timeout=5))
    return str(answer["token"])


def _sign_out(server: Server) -> None:
    with suppress(ClientError):  # It runs out within the hour anyway.
        server.post("/auth/sign-out", b"")
