"""Edits JSON with comments in place, so that the rest of a person's file keeps every byte."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Route = Sequence[str | int]

_STRING = r'"(?:[^"\\]|\\.)*"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?\*/|\ufeff", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    start: int
    value: int
    end: int


def loads(text: str) -> Any:
    return json.loads(_strict(text))


def add(text: str, route: Route, key: str | None, value: Any) -> str:
    """Appends a member to the object at `route`, or with no key an item to the array there."""
    members, _, closing = _container(text, route)
    newline = "\r\n" if "\r\n" in text else "\n"
    step = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
    margin = newline + step * (len(route) + 1)
    new = margin + (f"{json.dumps(key)}: " if key is not None else "")
    new += json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)
    at = len(text[:closing].rstrip())
    if not members:
        return text[:at] + new + (text[at:closing] or newline + step * len(route)) + text[closing:]
    last = max(member.end for member in members.values())
    if "," in _blank(_COMMENT, text)[last:closing]:
        return f"{text[:at]}{new},{text[at:]}"
    return f"{text[:last]},{text[last:at]}{new}{text[at:]}"


def remove(text: str, route: Route) -> str:
    """Takes the member or item at `route` out. It undoes `add`."""
    members, opening, closing = _container(text, route[:-1])
    start, _, end = members[route[-1]]
    bare = _blank(_COMMENT, text)
    before, after = text[:start].rstrip(), text[end:]
    if bare[end:].lstrip().startswith(","):
        comma = bare.index(",", end)
        after = text[end:comma] + text[comma + 1 :]
    elif len(members) > 1:
        comma = bare.rindex(",", 0, start)
        before = before[:comma] + before[comma + 1 :]
    elif len(before) == opening + 1 and not text[end:closing].strip():
        after = text[closing:]
    if "//" in before.rpartition("\n")[2] and not bare[len(before) - 1].strip() and after[:1] not in "\r\n":
        after = "\n" + after  # or the comment would swallow what follows
    return before + after


def _container(text: str, route: Route) -> tuple[dict[str | int, _Member], int, int]:
    """The members of the object or array at `route`, and where its brackets are."""
    strict = _strict(text)
    opening = _container(text, route[:-1])[0][route[-1]].value if route else _skip(strict, 0)
    members: dict[str | int, _Member] = {}
    at = _skip(strict, opening + 1)
    while strict[at] not in "]}":
        key, value = len(members), at
        if strict[opening] == "{":
            key, value = _decode(strict, at)
            value = _skip(strict, value)
        end = _decode(strict, value)[1]
        members[key] = _Member(at, value, end)
        at = _skip(strict, end)
    return members, opening, at


def _skip(strict: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(strict, at)) else at


def _strict(text: str) -> str:
    return _blank(_TRAILING_COMMA, _blank(_COMMENT, text))


def _blank(pattern: re.Pattern[str], text: str) -> str:
    """Spaces in place of what matches outside strings, so that positions and line numbers hold."""
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\n]", " ", match[0]), text)
