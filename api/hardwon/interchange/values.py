"""Types, flags, globs and one-line summaries, from the ways people write them."""

import re

from hardwon.core.kinds import EntryType
from hardwon.core.text import one_line
from hardwon.interchange.items import Unreadable

_YES = {"true", "yes", "y", "on", "1", "x", "✓"}
_NO = {"false", "no", "n", "off", "0", "-", ""}
_GLOB = re.compile(r"(?:\{[^{}\n]*+\}|[^,\n])++")
_LINK = re.compile(r"!?\[([^\[\]]*+)\]\([^()]*+\)")
_MARKUP = re.compile(r"^(?:[>#]++\s*+|[-*+]\s++|\d++[.)]\s++)++|<!--.*?-->|^</?[\w -]++>$")
_BOLD = re.compile(r"(?<![\w/*`])\*\*([^\s*/][^*]*+)\*\*(?!/)")
_ITEM = re.compile(r"[-*+#|]|\d++[.)]\s|```|~~~")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?](?=\s)|[。！？]")
_SUMMARY_LENGTH = 160


def entry_type(text: str) -> EntryType | None:
    return EntryType.__members__.get(text.strip().upper().removesuffix("S"))


def required_type(text: str) -> EntryType:
    if kind := entry_type(text):
        return kind
    raise Unreadable("“type” must be rule, fact or pitfall.")


def flag(text: str, label: str) -> bool:
    word = text.strip().lower()
    if word not in _YES | _NO:
        raise Unreadable(f"“{label}” must be yes or no (or true or false).")
    return word in _YES


def globs(texts: list[str]) -> tuple[str, ...]:
    """Splits at commas and line ends, but not inside `{ts,tsx}`."""
    found = []
    for text in texts:
        listed = text[1:-1] if re.fullmatch(r"\[[^\]]*+\]", text) else text
        found += [glob.strip(" \t\"'").removeprefix("./") for glob in _GLOB.findall(listed)]
    return tuple(dict.fromkeys(filter(None, found)))


def clip(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    head = text[: limit - 1]
    return (head.rpartition(" ")[0] if " " in head[limit // 2 :] else head).rstrip() + "…"


def without_bold(text: str) -> str:
    return _BOLD.sub(r"\1", text)


def summary(body: str) -> str:
    """The first sentence of the prose, or failing that the first line of code."""
    prose: list[str] = []
    code: list[str] = []
    fenced = False
    for raw in body[:2000].split("\n"):
        line = raw.strip()
        if prose and (not line or _ITEM.match(line)):
            break
        if line.startswith(("```", "~~~")):
            fenced = not fenced
        elif fenced or line.startswith("#"):
            code.append(line)
        elif any(map(str.isalnum, plain := _MARKUP.sub("", line))):
            prose.append(plain.strip("| "))
    text = one_line(" ".join(prose) or next(filter(None, code), body[:2000]))
    text = without_bold(_LINK.sub(r"\1", text)) or text
    end = _SENTENCE_END.search(text, 20)
    return clip(text[: end.end()] if end else text, _SUMMARY_LENGTH)
