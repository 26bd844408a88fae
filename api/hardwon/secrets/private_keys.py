"""Private keys in PEM, OpenSSH, PGP and PuTTY form: whole, quoted, JSON-escaped, or cut off at either end."""

import re
from collections.abc import Iterator

from hardwon.secrets.finding import Finding, Rule
from hardwon.secrets.words import words

_KIND = "a private key"
# Between two lines of a key: the line break, and whatever a quote, a diff, a string literal or a line number adds.
_BREAK = r"""(?:\\{1,4}[nr]|[\s"'>#,\\-]|\+(?=\s)|\d{1,6}[→\t:|]){0,60}+"""
_CHARACTER = r"(?:[A-Za-z0-9+/=]|\\/)"
_BODY = re.compile(
    rf"""(?:(?i:\ block)?-{{3,5}}|\ \d{{1,3}})
    (?:{_BREAK}(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{{0,100}}){{0,4}}{_BREAK}
    (?P<body>{_CHARACTER}{{16,}}+(?:{_BREAK}{_CHARACTER}{{16,}}+)*+
    (?:{_BREAK}{_CHARACTER}{{1,15}}+(?=\\?["']?\s?\Z|{_BREAK}(?:END|=\w|Private-MAC)|(?<==)|\.\.\.|…)){{0,2}})""",
    re.VERBOSE,
)
# Read in reverse from the closing line, for a key whose beginning is missing.
_TAIL = re.compile(
    r"[A-Z ]{0,12} DNE-{3,5}(?:\s|[nr]\\){1,20}+"
    r"([A-Za-z0-9+/=]{1,80}+(?:(?:\s|[nr]\\){1,20}+(?:(?!n\\)[A-Za-z0-9+/]){40,80}+)+)"
)
_LONGEST_TAIL = 6000


def _key(text: str, start: int, end: int) -> Iterator[Finding]:
    if "-END " in text[max(0, start - 16) : start]:
        if tail := _TAIL.match(text[max(0, start - _LONGEST_TAIL) : start][::-1]):
            yield Finding(start - tail.end(1), start - tail.start(1), _KIND)
    elif (match := _BODY.match(text, end)) and len(set(match["body"][:64])) > 8:
        yield Finding(*match.span("body"), _KIND)


RULES: list[tuple[frozenset[str], Rule]] = [(words("private+key private-lines:"), _key)]
