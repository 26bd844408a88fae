"""One pass over the text for cue words; each rule then reads a bounded stretch around its cue."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ahocorasick_rs import BytesAhoCorasick, Implementation

from hardwon.secrets import commands, private_keys, urls, vendors, words
from hardwon.secrets.assignments import assigned
from hardwon.secrets.finding import Finding, Rule, whole
from hardwon.secrets.names import name_around
from hardwon.secrets.prose import account_and_password, told
from hardwon.secrets.tables import tabled

# Long texts are searched in pieces, so that the copies made on the way stay small and no call holds the GIL for long.
_PIECE = 1 << 16
_OVERLAP = 1 << 12


def find_secret(text: str) -> str | None:
    """The kind of the first secret in the text, such as "a GitHub token"; never any of its characters."""
    for offset in range(0, len(text), _PIECE):
        if findings := _scan_piece(text, offset):
            return min(findings, key=lambda finding: finding.start).kind
    return None


def scan(text: str) -> list[Finding]:
    """They may overlap."""
    findings = []
    for offset in range(0, len(text), _PIECE):
        findings += _scan_piece(text, offset)
    return findings


def _scan_piece(text: str, offset: int) -> list[Finding]:
    """Most texts are short and hold no cue, so the way through for those is kept to a few calls."""
    piece = text[offset : offset + _PIECE + _OVERLAP]
    # Lower case keeps every character in its place, but for İ, which would become two.
    data = piece.replace("İ", "i").lower().encode(errors="replace")
    findings = vendors.vendor_tokens(text, piece, offset) if vendors.may_hold_token(data) else []
    index, cues = _cues()
    end, read, covered = offset, 0, (0, 0)
    # Matches come in the order of their ends, which count bytes.
    for number, _, last_byte in index.find_matches_as_indexes(data, overlapping=True):
        end, read = end + len(data[read:last_byte].decode()), last_byte
        cue, rules = cues[number]
        start = end - len(cue)
        # No value fits between repeats that are this close, and the last of them reads on.
        crowded = data.count(cue.encode(), read, read + 3 * (len(cue.encode()) + 3)) > 2
        if start < offset + _PIECE and not covered[0] <= start < covered[1] and not crowded:
            for rule in rules:
                for finding in rule(text, start, end):
                    findings.append(whole(text, finding))
                    covered = findings[-1][:2]
    return findings


def _named(text: str, start: int, end: int) -> Iterator[Finding]:
    start, end, holds = name_around(text, start, end)
    if holds is None:
        return
    if finding := assigned(text, start, end, holds) or told(text, start, end, holds):
        yield finding
    yield from tabled(text, start, end, holds)


@cache
def _cues() -> tuple[BytesAhoCorasick, list[tuple[str, list[Rule]]]]:
    by_cue: defaultdict[str, list[Rule]] = defaultdict(list)
    for cues, rule in (
        *vendors.RULES,
        *private_keys.RULES,
        *urls.RULES,
        *commands.RULES,
        (words.NAMES, _named),
        (words.LOGIN, account_and_password),
    ):
        for cue in cues:
            by_cue[cue].append(rule)
    return BytesAhoCorasick(map(str.encode, by_cue), implementation=Implementation.DFA), list(by_cue.items())
