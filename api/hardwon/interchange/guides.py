"""Reads a guide, a memory or plain Markdown: one item per section."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath

from hardwon.core.kinds import EntryType
from hardwon.core.text import one_line
from hardwon.interchange import pointers, values
from hardwon.interchange.front_matter import Fields, table_of, text_of, texts_of
from hardwon.interchange.items import (
    BODY_LIMIT,
    DESCRIPTION_LIMIT,
    TITLE_LIMIT,
    TRIGGERS_LIMIT,
    Content,
    Item,
    Reading,
    Skipped,
    Unreadable,
    keyed,
)
from hardwon.interchange.layout import Sort, Source
from hardwon.interchange.sections import Section, parts, sections

_GLOB_KEYS = ("globs", "applyto", "paths")
_UNDERSTOOD = {*_GLOB_KEYS, "alwaysapply", "trigger", "upfront", "permanent", "title", "name", "description", "type"}
_CLAUDE_MEMORY_TYPES = {"user", "feedback", "project", "reference"}
_PITFALL = re.compile(r"pitfall|gotcha|troubleshoot|known (?:issue|problem)|common (?:mistake|error)", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?:agents?|claude|gemini|rules|copilot instructions|)(?:\.md)?", re.IGNORECASE)
# Two spaces at the end of a line are a line break.
_STRAY_SPACE = re.compile(r"(?<![ \t])[ \t]$", re.MULTILINE)
_INDEX_NAMES = {"index", "readme", "summary", "toc"}
_LONGEST_GLOBS = 5000
_LONGEST_LABEL = 60
"""A longer heading is a statement, and worth an entry even with nothing under it."""


@dataclass(frozen=True)
class _Guide:
    """What a file's path and front matter say about all of its sections."""

    source: Source
    fields: Fields

    def text(self, key: str) -> str:
        return one_line(text_of(self.fields.get(key)))

    @cached_property
    def stated_type(self) -> str:
        return (self.text("type") or text_of(table_of(self.fields, "metadata").get("type"))).lower()

    @cached_property
    def is_one_memory(self) -> bool:
        """Claude Code writes one memory a file, and names it in the front matter."""
        return {"name", "description"} <= self.fields.keys() and self.stated_type in _CLAUDE_MEMORY_TYPES

    @cached_property
    def is_memory(self) -> bool:
        return self.is_one_memory or self.source.sort is Sort.MEMORY

    @cached_property
    def template(self) -> Content:
        def is_set(key: str) -> bool:
            return values.flag(self.text(key), key)

        is_guide = self.source.sort is Sort.GUIDE
        paths = values.globs([text for key in _GLOB_KEYS for text in texts_of(self.fields.get(key))])
        if is_guide and (folder := self.source.folder):
            paths = tuple(_within(folder, glob) for glob in paths) or (f"{folder}/**",)
        if len(paths) > TRIGGERS_LIMIT or sum(map(len, paths)) > _LONGEST_GLOBS:
            raise Unreadable(f"It has over {TRIGGERS_LIMIT} globs, or over {_LONGEST_GLOBS:,} characters of them.")
        upfront = is_set("alwaysapply") or is_set("upfront") or self.text("trigger").lower() == "always_on"
        is_rule = is_guide or upfront or paths or self.stated_type == "feedback"
        kind = values.entry_type(self.stated_type) or (EntryType.RULE if is_rule else EntryType.FACT)
        return Content(kind, "", "", "", upfront=upfront, permanent=is_set("permanent"), paths=paths)

    @cached_property
    def title(self) -> str:
        """For text under no heading, or under one that only repeats the file's name."""
        name = self.text("title") or self.text("name")
        if " " in name or self.text("title"):
            return name
        stem = name or PurePosixPath(self.source.path).name.partition(".")[0]
        words = one_line(re.sub(r"[-_]", " ", stem))
        if _FILE_NAME.fullmatch(words):
            return f"Guidelines for {self.source.folder}" if self.source.folder else "General guidelines"
        return words[0].upper() + words[1:]


def read(source: Source, fields: Fields, text: str) -> Reading:
    guide = _Guide(source, fields)
    text = _STRAY_SPACE.sub("", text)
    found = sections(text, whole=guide.is_one_memory)
    if not text.strip():
        found = sections(guide.text("description"), whole=True)
    elif len(found) > 2 and not any(section.body for section in found):
        # Some write a .cursorrules file as a script's comments, one rule a line.
        found = sections(text, whole=True)

    kept, skipped = _sift(guide, found)
    if unused := [key for key, value in fields.items() if value and key not in _UNDERSTOOD]:
        skipped.append(Skipped(source.path, f"Front matter that an entry has no place for: {', '.join(unused)}.", 1))
    placed = [
        ((*section.parents, section.heading), Item(content, source.path, section.line, agent_written=guide.is_memory))
        for section in kept
        for content in _contents(guide, section, first=section is kept[0])
    ]
    return Reading(keyed(source.location, placed), skipped)


def _sift(guide: _Guide, found: list[Section]) -> tuple[list[Section], list[Skipped]]:
    path = guide.source.path
    may_be_index = guide.is_memory or PurePosixPath(path).stem.lower() in _INDEX_NAMES
    kept, skipped, has_index = [], [], False
    for section in found:
        body = section.body
        if not body and len(section.heading) > _LONGEST_LABEL:
            kept.append(replace(section, blocks=[section.heading]))
            continue
        if not body and (section.has_children or not section.heading):
            continue
        if not body:
            reason = "A heading with no text under it."
        elif body == pointers.BOILERPLATE:
            reason = "Only the sentence that Claude Code starts every CLAUDE.md with."
        elif pointers.is_comment(body):
            reason = "Only a comment."
        elif may_be_index and pointers.is_index(body):
            reason, has_index = "An index of other files.", True
        elif not _label(section.heading) and (targets := pointers.targets(body)):
            reason = _points_to(targets)
        else:
            kept.append(section)
            continue
        skipped.append(Skipped(path, reason, section.line, _label(section.heading) or None))
    if len(kept) == 1 and (targets := pointers.targets(kept[0].body)) and not guide.text("description"):
        raise Unreadable(_points_to(targets))
    if not kept:
        raise Unreadable("An index of other files." if has_index else skipped[-1].reason if skipped else "It is empty.")
    return kept, skipped


def _points_to(targets: list[str]) -> str:
    return f"Only points to {', '.join(dict.fromkeys(targets))}."


def _within(folder: str, glob: str) -> str:
    if glob.startswith(f"{folder}/"):
        return glob
    return f"{folder}/{glob.lstrip('/')}" if "/" in glob else f"{folder}/**/{glob}"


def _label(heading: str) -> str:
    return "" if _FILE_NAME.fullmatch(heading) else values.without_bold(one_line(heading[:1000]))


def _contents(guide: _Guide, section: Section, *, first: bool) -> Iterator[Content]:
    own = _label(section.heading)
    title = own or guide.title
    trail = list(filter(None, map(_label, section.parents)))
    if first and guide.text("title") not in ("", title, *trail):
        trail.insert(0, guide.text("title"))
    context = values.clip(" › ".join(values.clip(parent, _LONGEST_LABEL) for parent in trail), 2 * _LONGEST_LABEL + 3)
    prefix = f"{context.rstrip(':')}: " if context else ""
    stated = guide.text("description") if first else ""

    # What is too long for its field is cut there, and stands whole at the top of the body.
    blocks = section.blocks
    if len(prefix + stated) > DESCRIPTION_LIMIT and stated != section.body:
        blocks = [f"{stated}\n\n", *blocks]
    if len(title) > TITLE_LIMIT and (own or first) and section.heading != section.body:
        blocks = [f"{section.heading if own else title}\n\n", *blocks]

    is_pitfall = _PITFALL.search(title, 0, TITLE_LIMIT) and not guide.stated_type
    for number, body in enumerate(parts(blocks, BODY_LIMIT), 1):
        suffix = f" (part {number})" if number > 1 else ""
        summary = stated or values.summary(body.replace(pointers.BOILERPLATE, "").strip() or body)
        yield replace(
            guide.template,
            type=EntryType.PITFALL if is_pitfall else guide.template.type,
            title=values.clip(title, TITLE_LIMIT - len(suffix)) + suffix,
            description=values.clip(prefix + summary, DESCRIPTION_LIMIT),
            body=body,
        )
