"""One Markdown file with a whole base in it, for agents that can't connect."""

import re
from collections.abc import Iterable

from hardwon.core.kinds import EntryType
from hardwon.interchange.items import Item
from hardwon.interchange.sections import nested

BANNER = "<!-- Written by `hardwon export --agents-md`. Change the entries in Hardwon, not here. -->"

_HEADINGS = {EntryType.RULE: "Rules", EntryType.FACT: "Facts", EntryType.PITFALL: "Pitfalls"}


def write(title: str, items: Iterable[Item]) -> str:
    """Rules first, and upfront entries first within a type, as agents cut a long file at the end."""
    ordered = sorted(items, key=lambda item: (not item.content.upfront, item.content.title, item.name or ""))
    blocks = [BANNER, f"# {title}"]
    for kind, heading in _HEADINGS.items():
        if of_type := [item for item in ordered if item.content.type is kind]:
            blocks += [f"## {heading}", *map(_entry, of_type)]
    return "\n\n".join(blocks) + "\n"


def _entry(item: Item) -> str:
    content = item.content
    notes = []
    if content.description.rpartition(": ")[2].rstrip("…") not in content.body:
        notes.append(f"Summary: {content.description}")
    if content.paths:
        notes.append(f"Applies to: {', '.join(map(_code, content.paths))}")
    if content.errors:
        notes.append(f"When you see: {', '.join(map(_code, content.errors))}")
    if item.agent_written:
        notes.append("Written by an AI, not by a person.")
    if item.review_reason:
        notes.append(f"In doubt: {item.review_reason}")
    listed = "\n".join(f"> - {' '.join(note.split())}" for note in notes)
    return "\n\n".join(filter(None, [f"### {content.title}", listed, nested(content.body, under=3)]))


def _code(text: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
