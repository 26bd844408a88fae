"""Credentials in URLs and connection strings."""

import re
from collections.abc import Iterator

from hardwon.secrets import values
from hardwon.secrets.finding import Finding, Rule
from hardwon.secrets.words import words

_KIND = "a password in a URL"
# People leave `@`, `#` and `/` unescaped in passwords, so the last `@` before the host ends one.
_USER_INFO = re.compile(
    r"""(?:(?P<user>[^\s:/"'`<>\[]{0,80}+):(?!\d{1,5}[/?#,])(?P<password>[^\s"'`/]{1,300}|[^\s"'`@]{1,80})|(?P<token>[\w-]{16,300}+))"""
    r"@[\w\[$<{%/]"
)
_NO_SCHEME = re.compile(r"""(?:^|[\s"'`=(])(?!mailto|npm)[\w.-]{1,40}:([^\s"'`:/]{6,60})\Z""")
_HOST = re.compile(r"tcp\(|unix\(|[a-z][\w-]{0,60}+[.:/]\w|\d{1,3}\.\d{1,3}\.\d{1,3}\.\d")
_SIGNED = re.compile(r"[\w%+/=.-]{16,160}")
_PGPASS = re.compile(r":[\w*-]{1,60}:[\w*.-]{1,60}:(\S{4,80})")


def _after_scheme(text: str, _start: int, end: int) -> Iterator[Finding]:
    if text.find("@", end, end + 400) < 0 or not (match := _USER_INFO.match(text, end)):
        return
    if match["token"]:
        if values.is_random(match["token"]):
            yield Finding(*match.span("token"), "a token in a URL")
    elif values.is_literal(match["password"]):
        # `app:app` is a development default, and masking it would mask the name everywhere.
        if match["password"] != match["user"] and not re.fullmatch("[A-Z_]+", match["password"]):
            yield Finding(*match.span("password"), _KIND)
    elif values.is_random(match["user"], 20):
        yield Finding(*match.span("user"), "a token in a URL")


def _before_host(text: str, start: int, end: int) -> Iterator[Finding]:
    reach = max(0, start - 102)
    if text.find(":", reach, start) < 0 or text.startswith("sha", end) or not _HOST.match(text, end):
        return
    if (match := _NO_SCHEME.search(text, reach, start)) and values.is_likely_password(match[1]):
        yield Finding(*match.span(1), _KIND)


def _signature(text: str, _start: int, end: int) -> Iterator[Finding]:
    if (match := _SIGNED.match(text, end)) and values.is_random(match[0]):
        yield Finding(*match.span(), "a signed URL")


def _pgpass(text: str, _start: int, end: int) -> Iterator[Finding]:
    if (match := _PGPASS.match(text, end)) and values.is_password(match[1]):
        yield Finding(*match.span(1), "a password")


RULES: list[tuple[frozenset[str], Rule]] = [
    (words("://"), _after_scheme),
    (words("@"), _before_host),
    (words("?sig= &sig= -signature= &signature= sessionid= phpsessid="), _signature),
    (words(":5432 :5433 :6432"), _pgpass),
]
