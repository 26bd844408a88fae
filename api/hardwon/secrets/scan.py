"""One pass over the text for cue words; each rule then reads a bounded stretch around its cue."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from ahocorasick_rs import AhoCorasick, Implementation

from hardwon.secrets import commands, private_keys, urls, vendors, words
from hardwon.secrets.assignments import assigned
from hardwon.secrets.finding import Finding, Rule, whole
from hardwon.secrets.names import name_around
from hardwon.secrets.prose import account_and_password, told
from hardwon.secrets.tables import tabled

# Long texts are searched in pieces, so that the copies made on the way stay small.
_PIECE = 1 << 16
_OVERLAP = 1 << 12
_SURROGATE = re.compile("[\ud800-\udfff]")


def find_secret(text: str) -> str | None:
    """The kind of the first secret in the text, such as "a GitHub token"; never any of its characters."""
    for findings in scan(text):
        return min(findings, key=lambda finding: finding.start).kind
    return None


def scan(text: str) -> Iterator[list[Finding]]:
    """The findings of each piece of the text that has any. They may overlap."""
    index, rules = _cues()
    covered = range(0)
    for offset in range(0, len(text), _PIECE):
        piece = text[offset : offset + _PIECE + _OVERLAP]
        findings = [whole(text, finding) for finding in vendors.vendor_tokens(piece, offset)]
        for cue, start, end in index.find_matches_as_indexes(_fold(piece), overlapping=True):
            if start >= _PIECE or offset + start in covered:
                continue
            for rule in rules[cue]:
                for finding in rule(text, offset + start, offset + end):
                    findings.append(whole(text, finding))
                    covered = range(finding.start, findings[-1].end)
        if findings:
            yield findings


def _fold(piece: str) -> str:
    """Lower case, with every character in its place: only İ would become two."""
    if not piece.isascii():
        piece = piece.replace("İ", "i")
        try:
            piece.encode()
        except UnicodeEncodeError:
            piece = _SURROGATE.sub("?", piece)
    return piece.lower()


def _named(text: str, start: int, end: int) -> Iterator[Finding]:
    start, end, holds = name_around(text, start, end)
    if holds is None:
        return
    if finding := assigned(text, start, end, holds) or told(text, start, end, holds):
        yield finding
    yield from tabled(text, start, end, holds)


@cache
def _cues() -> tuple[AhoCorasick, list[list[Rule]]]:
    by_cue: defaultdict[str, list[Rule]] = defaultdict(list)
    for cues, rule in (
        *vendors.RULES,
        *private_keys.RULES,
        *urls.RULES,
        *commands.RULES,
        (words.PASSWORD | words.SHORT_PASSWORD | words.JOINED_PASSWORD | words.SECRET | words.KEY, _named),
        (words.LOGIN, account_and_password),
    ):
        for cue in cues:
            by_cue[cue].append(rule)
    return AhoCorasick(list(by_cue), implementation=Implementation.DFA), list(by_cue.values())
