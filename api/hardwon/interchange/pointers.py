"""Recognises text that holds no knowledge of its own: pointers to other files, indexes and tools' boilerplate."""

import re

BOILERPLATE = "This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository."

_LINK = re.compile(r"\[[^\[\]]*+\]\(([^()]*+)\)")
_FILE = re.compile(r"(?:mdc:)?@?([\w./~-]+(?:\.mdc?)|\.\w+rules)", re.IGNORECASE)
_INDEX_ITEM = re.compile(r"\s*+[-*+]\s++(?:\[[^\[\]]*+\]\((?![a-z]++://)[^()]++\)|`[\w./-]+(?:\.md|/)`)")
_POINTING_WORD = re.compile(
    "see|read|refer|follow|consult|please|also|and|first|to|the|this|our|all|for|in|is|are|at|of|files?|project"
    "|repo|repository|root|instructions|guidelines|guidance|rules|conventions|details|more|full|agents?|",
    re.IGNORECASE,
)
_COMMENT = re.compile(r"\s*+<!--(?:(?!-->).)*+-->", re.DOTALL)
_LONGEST_POINTER = 2000


def is_comment(text: str) -> bool:
    return bool(_COMMENT.fullmatch(text))


def is_index(text: str) -> bool:
    listed = [line for line in text.split("\n") if line.strip() and not line.startswith("#")]
    return bool(listed) and all(map(_INDEX_ITEM.match, listed))


def targets(text: str) -> list[str]:
    """The files that the text points to, if it does nothing else."""
    if len(text) > _LONGEST_POINTER:
        return []
    found = []
    for word in _LINK.sub(r" \1 ", text.replace(BOILERPLATE, "")).split():
        bare = word.rstrip(".,:;!`*").lstrip("`*>-")
        if file := _FILE.fullmatch(bare):
            found.append(file[1])
        elif not _POINTING_WORD.fullmatch(bare):
            return []
    return found
