"""Printing, for people and for scripts."""

import json
import re
from typing import Annotated, Any

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def plain(text: str) -> str:
    """Models write entries, so their text must not be able to drive a terminal."""
    return _CONTROL.sub("", text)


def say(text: str = "", *, err: bool = False) -> None:
    typer.echo(plain(text), err=err)


def print_json(value: Any) -> None:
    typer.echo(json.dumps(value, indent=2, ensure_ascii=False))
