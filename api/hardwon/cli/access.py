"""Who a command acts as: any reader, or a person."""

import os
import sys
from getpass import getpass
from typing import Annotated

import typer

from hardwon.client import NotConnected
from hardwon.client.config import HOW_TO_CONNECT, find_target, reader_target
from hardwon.client.server import Server

Project = Annotated[
    str | None, typer.Option("--project", metavar="KEY", help="The project. Default: the connected one.")
]
Spaces = Annotated[list[str] | None, typer.Option("--space", metavar="KEY", help="Also read this space. Repeatable.")]


def as_reader() -> Server:
    """With HARDWON_TOKEN, or else the assistant token that `connect` saved."""
    return Server(reader_target())


def as_person(url: str | None = None) -> Server:
    """With HARDWON_TOKEN, or else a token typed now. It is never saved, because an agent can run these commands."""
    target = find_target(url=url)
    target.token = os.environ.get("HARDWON_TOKEN", "").strip()
    if not target.url:
        raise NotConnected(f"No server is named. {HOW_TO_CONNECT}")
    if not target.token:
        if not sys.stdin.isatty():
            raise NotConnected("This needs a personal token: set HARDWON_TOKEN, or run it in a terminal to be asked.")
        target.token = getpass(f"Personal token for {target.url}: ").strip()
    return Server(target)
