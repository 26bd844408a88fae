"""Replacing secrets, and each repeat of their values, with a mask."""

from collections.abc import Iterator

from ahocorasick_rs import BytesAhoCorasick, Implementation, MatchKind

from hardwon.secrets.finding import MASK
from hardwon.secrets.scan import scan

_ROUNDS = 8
# A shorter value, or one of letters or digits alone, may be part of an innocent word or number.
_DISTINCTIVE = 8


def mask(text: str) -> str:
    """The text with each secret's value replaced by `[secret]`, wherever that value stands."""
    # A mask can bring a further value within a rule's reach, so the result is checked in its turn.
    for _ in range(_ROUNDS):
        if not (findings := scan(text)):
            return text
        spans = [(finding.start, finding.end) for finding in findings]
        spans.extend(_repeats(text, {text[start:end] for start, end in spans}))
        text = _replace(text, spans)
    # Only a text built as a chain of such values gets here. Following it to its end would take quadratic time.
    return MASK


def _repeats(text: str, values: set[str]) -> Iterator[tuple[int, int]]:
    # One byte for each character keeps the offsets; what that blurs is compared again below.
    patterns = {value.encode("ascii", "replace") for value in values if value not in MASK}
    if not patterns:
        return
    # The default, a DFA, takes quadratic time to build for a long value that repeats itself.
    index = BytesAhoCorasick(patterns, MatchKind.LeftmostLongest, Implementation.NoncontiguousNFA)
    for _, start, end in index.find_matches_as_indexes(text.encode("ascii", "replace")):
        value = text[start:end]
        distinctive = len(value) >= _DISTINCTIVE and not value.isalpha() and not value.isdigit()
        if value in values and (distinctive or _stands_alone(text, start, end)):
            yield start, end


def _stands_alone(text: str, start: int, end: int) -> bool:
    before, after = text[max(0, start - 2) : start], text[end : end + 1]
    opens = before in ("\\n", "\\t", "-p") or not (before[-1:].isascii() and before[-1:].isalnum())
    return opens and not (after.isascii() and after.isalnum())


def _replace(text: str, spans: list[tuple[int, int]]) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start >= done:
            parts += text[done:start], MASK
        done = max(done, end)
    parts.append(text[done:])
    return "".join(parts)
