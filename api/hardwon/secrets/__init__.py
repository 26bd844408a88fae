"""Finding and masking secrets in text."""

import re

__all__ = ["MASK", "find_secret", "mask"]

MASK = "[secret]"

_RULES = {
    "a GitHub token": re.compile(r"(gh[pousr]_[A-Za-z0-9]{20,})"),
    "an API key": re.compile(r"\b(sk[-_][\w-]{20,}|AKIA[A-Z0-9]{16}|xox[abp]-[\w-]{16,}|glpat-[\w-]{16,})"),
    "a password in a URL": re.compile(r"://[^\s:/@]{0,64}:([^\s/@$<{\[]{4,128})@"),
    "a password": re.compile(
        r"(?i)(?:password|secret|token|api_?key)(?: is | ?[=:] ?)[\"'`]?(?=[a-z_-]{0,40}\d)([\w!#%@-]{6,})"
    ),
}


def find_secret(text: str) -> str | None:
    """The kind of the first secret in the text, never any of its characters."""
    return next((kind for kind, rule in _RULES.items() if rule.search(text)), None)


def mask(text: str) -> str:
    """The text with each secret's value replaced by `[secret]`."""
    for rule in _RULES.values():
        for value in set(rule.findall(text)):
            text = text.replace(value, MASK)
    return text
