"""`hardwon connect`, and the hook's entry in the help."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from hardwon.cli.access import Spaces, as_person
from hardwon.cli.output import AsJson, print_json, say
from hardwon.client import ClientError
from hardwon.client.config import Target, find_target
from hardwon.client.hook.events import answer_hook
from hardwon.client.hook.situation import checkout_root
from hardwon.client.lookup import no_project, project_of_repository, projects
from hardwon.client.repository import remotes
from hardwon.client.server import Server
from hardwon.client.setup.clients import NAME, Client, installed_clients
from hardwon.client.setup.connecting import connect_folder, disconnect_folder, saved_assistant
from hardwon.client.setup.files import Edit, plan_setup
from hardwon.client.setup.program import typed_command

NEXT_STEPS = {
    Client.CLAUDE_CODE: "Start a new Claude Code session here.",
    Client.CODEX: "Start Codex here, trust this folder, and trust Hardwon's hooks in /hooks: until then it skips them.",
    Client.CURSOR: "Switch hardwon on in Cursor's MCP settings.",
    Client.VSCODE: "Start hardwon from “MCP: List Servers” in VS Code.",
    Client.GEMINI: "Start Gemini CLI here, and trust this folder.",
    Client.OPENCODE: "Start opencode here.",
}


def connect(
    client: Annotated[Client | None, typer.Argument(help="Default: the one that is installed.")] = None,
    url: Annotated[str | None, typer.Option(help="The server. Default: HARDWON_URL, or the one used before.")] = None,
    project: Annotated[str | None, typer.Option(metavar="KEY", help="Default: found by the git remote.")] = None,
    space: Spaces = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take it all out again, or only the named client.")] = False,
    json: AsJson = False,
) -> None:
    """Connect this repository's coding agent to the server.

    The agent gets an assistant token of its own, which is saved in your home folder. Yours is never saved.
    """
    root = Path(checkout_root("."))
    if undo:
        changed, result = disconnect_folder(root, client)
        return _report(json, changed, {"connected": False}, [result])
    # The clients' files there are their settings for every repository. But a CI job's home is often its checkout.
    if root == Path.home().resolve() and not Path(".git").exists():
        raise ClientError("This is your home folder. Run `hardwon connect` in the repository that the agent works in.")

    client = client or Client(_choose("client", installed_clients() or list(Client), "hardwon connect CLIENT"))
    edits = plan_setup(root, client)
    known = find_target(url=url)
    if not known.url:
        known = Target(_ask("The server's address", "Name the server with --url or HARDWON_URL."))
    server = None if os.environ.get("HARDWON_TOKEN") else saved_assistant(root, known.url)
    server = server or as_person(known.url)
    chosen = _project(server, project or known.project, root)
    context = Target(known.url, project=chosen["key"], spaces=tuple(space or known.spaces))
    entries, changed = connect_folder(root, server, context, client, edits)

    read = " and ".join([chosen["key"], *(f"the space {key}" for key in context.spaces)])
    lines = [f"Connected {client} to {read} at {context.url}, in {root}. Entries that it can read: {entries}."]
    if chosen["captureEnabled"] and client in (Client.CLAUDE_CODE, Client.CODEX):
        lines.append("This project has capture on: transcripts go to their branch's task, with secrets masked first.")
    if (program := typed_command()) != NAME:
        needs = "The file that git tracks needs" if any(edit.tracked for edit in edits) else "The other commands need"
        lines.append(f"{needs} hardwon on your PATH. It is at {program}")
    facts = {"connected": True, "client": client, "url": context.url, "project": chosen["key"], "entries": entries}
    return _report(json, changed, facts, [*lines, NEXT_STEPS[client]])


def hook() -> None:
    """Answer a hook event of Claude Code or Codex, given as JSON on standard input. `connect` and `run` set it up."""
    answer_hook()


def _project(server: Server, key: str, root: Path) -> dict[str, Any]:
    by_key = {each["key"]: each for each in projects(server)}
    if not by_key:
        raise ClientError("You can open no project on this server yet. An owner makes one in the admin.")
    if not key and (found := project_of_repository(list(by_key.values()), remotes(root))):
        return found
    key = key or _choose("project", list(by_key), "--project KEY", even_of_one=True)
    if key not in by_key:
        raise no_project(key, by_key)
    return by_key[key]


def _choose(what: str, options: Sequence[str], how: str, even_of_one: bool = False) -> str:
    if len(options) == 1 and not even_of_one:
        return options[0]
    listed = ", ".join(options)
    while (answer := _ask(f"Which {what}? ({listed})", f"Choose the {what} with `{how}`: {listed}.")) not in options:
        say(f"That isn't one of the {what}s.", err=True)
    return answer


def _ask(question: str, otherwise: str) -> str:
    if not sys.stdin.isatty():
        raise ClientError(otherwise)
    return str(typer.prompt(question, err=True)).strip()


def _report(json: bool, changed: list[Edit], facts: dict[str, Any], lines: list[str]) -> None:
    if json:
        print_json(facts | {"files": [edit.name for edit in changed]})
        return
    for edit in changed:
        verb = "Removed" if edit.text is None else "Created" if [] in edit.made else "Updated"
        note = " (git tracks it; it holds no token)" if edit.tracked else " (kept out of commits)" * bool(edit.excluded)
        say(f"{verb} {edit.name}{note}")
    for line in lines:
        say(line)
