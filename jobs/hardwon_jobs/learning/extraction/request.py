"""Lays out a request. It holds no id and no time, so the same work and base give the same bytes."""

from collections.abc import Iterable, Sequence

from hardwon.core.kinds import AuthorKind
from hardwon.entries.drafts import Draft
from hardwon.entries.models import Entry, Written
from hardwon.work.transcripts import shorten
from hardwon_jobs.learning.digest import indented
from hardwon_jobs.learning.extraction.surroundings import reason_against
from hardwon_jobs.learning.model import estimate_tokens
from hardwon_jobs.learning.prompts import prompt

_TASK_ENTRY_BODY = 1_200
_RULE_BODY = 300


def instructions(*, task_entries: bool, parts: bool) -> str:
    names = ["extraction", *["extraction-task-entries"] * task_entries, *["extraction-parts"] * parts]
    return prompt(*names)


def block(tag: str, items: Iterable[str]) -> str:
    content = "".join(items)
    return f"<{tag}>\n{content}</{tag}>\n" if content else ""


def fitting(items: Iterable[str], tokens: int) -> list[str]:
    """Those that fit, whole, the earlier ones first."""
    kept = []
    for item in items:
        if (size := estimate_tokens(item)) <= tokens:
            kept.append(item)
            tokens -= size
    return kept


def known(name: str, entry: Entry | Draft, *, whole: bool = True) -> str:
    by_person = ", a person's" if isinstance(entry, Entry) and entry.author is AuthorKind.PERSON else ""
    return _item(f"{name} ({entry.type.lower()}{by_person})", [entry.title, entry.body if whole else entry.description])


def task_entry(entry: Entry) -> str:
    doubt = f"Doubted: {shorten(entry.review_reason, _RULE_BODY)}" if entry.review_reason else ""
    return _item(f"{entry.name} ({entry.type.lower()})", [entry.title, shorten(entry.body, _TASK_ENTRY_BODY), doubt])


def rule(entry: Written) -> str:
    return _item("rule", [entry.title, shorten(entry.body, _RULE_BODY)])


def rejected(written: Written) -> str:
    return _item("rejected", [written.title, shorten(reason_against(written) or "", 160)])


def _item(label: str, lines: Sequence[str]) -> str:
    text = "\n".join(lines)
    return f"{label}: {indented(text)}\n"
