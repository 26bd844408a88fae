"""`hardwon search`, `show` and `add`."""

import sys
from typing import Annotated, Any

import typer

from hardwon.cli.access import Project, Spaces, as_person, as_reader
from hardwon.cli.output import AsJson, print_json, say
from hardwon.client import ClientError
from hardwon.client.config import is_agents
from hardwon.client.lookup import space_ids
from hardwon.client.server import Server
from hardwon.core.kinds import EntryType

FIELDS = """id name type title description body upfront permanent needsReview reviewReason state version updatedAt
  scope { kind project { key } } author { kind stage person { name } } triggers { paths errors }"""
SEARCH = f"""query($query: String!, $context: ContextInput, $first: Int!) {{
  search(query: $query, context: $context, first: $first) {{ score entry {{ {FIELDS} }} }}
}}"""
NAMED = f"""query($name: String!, $id: ID!) {{
  entries(filter: {{name: $name}}, first: 100) {{ nodes {{ {FIELDS} }} }}
  entry(id: $id) {{ {FIELDS} }}
}}"""
CREATE = f"""mutation($input: EntryCreateInput!) {{
  entryCreate(input: $input) {{ entry {{ {FIELDS} }} userErrors {{ code message }} }}
}}"""
NEAREST_FIRST = ["PROJECT", "SPACE", "ORGANISATION", "TASK"]

Repeated = list[str] | None


def search(
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="Words, a question or an error's text.")],
    project: Project = None,
    space: Spaces = None,
    limit: Annotated[int, typer.Option(min=1, help="The most results to print.")] = 10,
    json: AsJson = False,
) -> None:
    """Search what an agent here can read: the project's entries, its spaces' and the organisation's."""
    server = _in_context(as_reader(), project, space)
    hits = server.query(SEARCH, query=" ".join(words), context=None, first=limit)["search"]
    if json:
        print_json(hits)
        return
    for entry in (hit["entry"] for hit in hits):
        say(f"{entry['name']}  ({_labels(entry)})\n    {entry['title']}")
        if entry["description"] != entry["title"]:
            say(f"    {entry['description']}")
    if not hits:
        say("Nothing matches.", err=True)


def show(
    name: Annotated[str, typer.Argument(help="The entry's name or id.")],
    project: Project = None,
    space: Spaces = None,
    json: AsJson = False,
) -> None:
    """Print an entry. Where scopes share a name, the project's comes first."""
    server = _in_context(as_reader(), project, space)
    found = server.query(NAMED, name=name, id=name)
    entry = found["entry"] or _nearest(found["entries"]["nodes"], name, server.target.project)
    if json:
        print_json(entry)
        return
    say(f"# {entry['title']}\n{entry['name']}  ({_labels(entry)})  version {entry['version']}")
    if entry["needsReview"]:
        say(f"Needs review: {entry['reviewReason']}")
    for kind, triggers in entry["triggers"].items():
        if triggers:
            say(f"Recalled by {kind}: {', '.join(triggers)}")
    for text in dict.fromkeys([entry["description"], entry["body"]]):
        if text != entry["title"]:
            say(f"\n{text}")


def add(
    title: Annotated[str, typer.Argument(help="What it says, in a line.")],
    body: Annotated[
        str | None, typer.Option(help="Markdown; - reads standard input. Default: the description.")
    ] = None,
    description: Annotated[str | None, typer.Option(help="One line for the briefing. Default: the title.")] = None,
    type: Annotated[EntryType, typer.Option(case_sensitive=False, help="What kind of entry.")] = EntryType.FACT,
    name: Annotated[str | None, typer.Option(help="Default: made from the title.")] = None,
    project: Project = None,
    space: Annotated[str | None, typer.Option(metavar="KEY", help="Write it to this space.")] = None,
    organisation: Annotated[bool, typer.Option("--organisation", help="Write it for every project.")] = False,
    upfront: Annotated[bool, typer.Option("--upfront", help="Give it to agents in full at the start.")] = False,
    permanent: Annotated[bool, typer.Option("--permanent", help="No AI may touch it.")] = False,
    path: Annotated[Repeated, typer.Option(metavar="GLOB", help="Recall it when such a path is touched.")] = None,
    error: Annotated[Repeated, typer.Option(metavar="TEXT", help="Recall it when this error is met.")] = None,
    json: AsJson = False,
) -> None:
    """Write an entry as yourself, or with a run's token as that run."""
    if sum(map(bool, (project, space, organisation))) > 1:
        raise ClientError("An entry has one scope: give only one of --project, --space and --organisation.")
    server = as_person()
    if body == "-":
        try:
            body = sys.stdin.buffer.read().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ClientError("The body on standard input isn't UTF-8 text.") from None
    scope = None  # a run's own task
    if organisation:
        scope = {"kind": "ORGANISATION"}
    elif space:
        scope = {"kind": "SPACE", "id": space_ids(server, [space])[0]}
    elif project or not is_agents(server.target.token):
        scope = {"kind": "PROJECT", "id": server.project(project)["id"]}
    description = description or title
    text = {"title": title, "description": description, "body": description if body is None else body, "name": name}
    flags = {flag: True for flag, wanted in (("upfront", upfront), ("permanent", permanent)) if wanted}
    triggers = {"paths": path or [], "errors": error or []}
    entry = server.mutate(CREATE, input={"type": type, "scope": scope, "triggers": triggers, **text, **flags})["entry"]
    if json:
        print_json(entry)
    else:
        say(f"Added {entry['name']}  ({_labels(entry)})")


def _in_context(server: Server, project: str | None, spaces: list[str] | None) -> Server:
    server.target.project = project or server.target.project
    server.target.spaces = tuple(spaces or server.target.spaces)
    return server


def _nearest(entries: list[dict[str, Any]], name: str, project: str) -> dict[str, Any]:
    """A person's token sees every project's entries, of which only this project's are meant."""

    def home(entry: dict[str, Any]) -> str:
        return str((entry["scope"]["project"] or {"key": ""})["key"])

    entries = [entry for entry in entries if not project or home(entry) in ("", project)]
    if not entries:
        raise ClientError(f"There is no entry {name!r} here. `hardwon search` finds entries by their words.")
    if len(homes := sorted({home(entry) for entry in entries} - {""})) > 1:
        raise ClientError(f"Several projects have an entry {name!r}: choose {' or '.join(homes)} with --project.")
    return min(entries, key=lambda entry: NEAREST_FIRST.index(entry["scope"]["kind"]))


def _labels(entry: dict[str, Any]) -> str:
    author = entry["author"]
    by = (
        f"the AI in {author['stage']}" if author["kind"] == "AI" else (author["person"] or {"name": "a person"})["name"]
    )
    flags = {"upfront": entry["upfront"], "permanent": entry["permanent"], "needs review": entry["needsReview"]}
    flags["archived"] = entry["state"] == "ARCHIVED"
    return ", ".join([entry["type"].lower(), entry["scope"]["kind"].lower(), f"by {by}", *filter(flags.get, flags)])
