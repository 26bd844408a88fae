"""Finds an anchor's snippet, or a model's quote, in the code, whatever a formatter has done to it."""

import asyncio
import re
from dataclasses import dataclass
from functools import lru_cache

from hardwon.examinations.models import AnchorState
from hardwon_jobs.learning.repository import Snapshot

# A number or a version is one token, so that 5 is not found in 5.1, nor 543 in 5432.
_TOKEN = re.compile(r"\w+(?:\.\d\w*)*|\S")
_COMMENT_MARK = re.compile(r"\s*(?:#+|//+|--|;+|/\*+|<!--)\s*")
_ARITHMETIC = re.compile(r"[ \t]*(?:[-+*/%]|\*\*|<<|>>)[ \t]*[\w(]")
_QUOTES = {"'": '"', "`": '"'}
CANDIDATE_FILES = 20


@dataclass(frozen=True)
class Verdict:
    state: AnchorState
    path: str
    # Where the snippet is; for a changed one, the likeliest place of what replaced it.
    line: int = 1


@lru_cache(maxsize=4)
def _tokens(text: str) -> tuple[str, list[tuple[int, int]]]:
    """The tokens, one to a line, and where each was. What formatters add and remove is dropped."""
    found = list(_TOKEN.finditer(text))
    if not found:
        return "\n", []
    kept = [
        token
        for token, after in zip(found, [*found[1:], None], strict=False)
        if token[0] not in (";", "\\") and not (token[0] == "," and (after is None or after[0] in ")]}"))
    ]
    return "".join(f"\n{_QUOTES.get(token[0], token[0])}" for token in kept) + "\n", [token.span() for token in kept]


def locate(snippet: str, text: str) -> int | None:
    """The line on which the snippet starts, unless it is absent, commented out, or now part of a larger sum."""
    wanted, own = _tokens(snippet)
    if not own:
        return None
    tokens, spans = _tokens(text)
    at = -1
    while (at := tokens.find(wanted, at + 1)) >= 0:
        first = tokens.count("\n", 0, at)
        start, end = spans[first][0], spans[first + len(own) - 1][1]
        is_code = not set(snippet).isdisjoint("=(:")
        commented = is_code and _COMMENT_MARK.fullmatch(text, text.rfind("\n", 0, start) + 1, start)
        extended = is_code and text[end - 1].isdigit() and _ARITHMETIC.match(text, end)
        if not commented and not extended:
            return text.count("\n", 0, start) + 1
    return None


async def find_snippet(code: Snapshot, path: str, snippet: str) -> int | None:
    text = await code.text(path)
    return await asyncio.to_thread(locate, snippet, text) if text else None


async def check_anchor(code: Snapshot, path: str, snippet: str) -> Verdict:
    if path in code.files and not snippet.strip():
        return Verdict(AnchorState.INTACT, path)
    if line := await find_snippet(code, path, snippet):
        return Verdict(AnchorState.INTACT, path, line)
    text = await code.text(path) or ""
    # An edited value often lives on unchanged in a test or a manual, and that is not a move.
    if not _half_remains(snippet, text):
        words = sorted(dict.fromkeys(re.findall(r"\w+", snippet)), key=len, reverse=True)[:5]
        name = path.rpartition("/")[2]
        for other in sorted(await code.paths_with(words, most=CANDIDATE_FILES), key=lambda it: not it.endswith(name)):
            if line := await find_snippet(code, other, snippet):
                return Verdict(AnchorState.MOVED, other, line)
    return Verdict(AnchorState.CHANGED, path, await asyncio.to_thread(_likeliest_line, snippet, text))


def _half_remains(snippet: str, text: str) -> bool:
    tokens = _tokens(snippet)[0].split()
    half = max(2, (len(tokens) + 1) // 2)
    return any("\n".join(["", *part, ""]) in _tokens(text)[0] for part in (tokens[:half], tokens[-half:]))


def _likeliest_line(snippet: str, text: str) -> int:
    words = set(re.findall(r"\w+|=", snippet))
    scores = [sum(map(len, words.intersection(re.findall(r"\w+|=", line)))) for line in text.split("\n")]
    return scores.index(max(scores)) + 1
