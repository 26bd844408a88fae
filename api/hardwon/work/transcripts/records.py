"""Streams the records of a JSON transcript, whether it holds one a line, a list, or a document around a list."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TextIO

import ijson
import orjson

Record = dict[str, Any]

_LISTS = ("steps", "history", "messages", "events")
_SESSION_KEYS = ("session_id", "sessionId")
_LONGEST_FIRST_LINE = 2**21
# An escaped backslash or a surrogate pair is kept; half a pair, which the parser rejects, is dropped.
_LONE_SURROGATE = re.compile(r"(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w", re.IGNORECASE)


def read_records(text: TextIO) -> Iterator[Record]:
    """Nothing for a file that isn't JSON. What is cut off or broken is passed over."""
    start = text.read(4096).lstrip()
    text.seek(0)
    if re.match(r"\[\s*\{", start):
        yield from _items(text, "item")
        return
    first_lines = [text.readline(_LONGEST_FIRST_LINE) for _ in range(4)]
    whole = [record for line in first_lines if line.startswith("{") and (record := parse_object(line))]
    if not start.startswith("{") and len(whole) < 2:  # a log whose start was cut off has whole records after it
        return
    text.seek(0)
    if not whole or any(isinstance(whole[0].get(key), list) for key in _LISTS):
        session, path = _find_list(text)
        text.seek(0)
        if path:
            yield from ({"session_id": session} | item for item in _items(text, f"{path}.item"))
            return
    yield from filter(None, map(parse_object, text))


def parse_object(line: str) -> Record | None:
    try:
        value = orjson.loads(line)
    except orjson.JSONDecodeError:
        try:
            value = json.loads(line, strict=False)  # accepts the lone surrogates that JavaScript writes
        except (ValueError, RecursionError):
            return None
    return value if isinstance(value, dict) else None


def _find_list(text: TextIO) -> tuple[str | None, str | None]:
    """The document's session, and the key of its list of records."""
    session = None
    with suppress(ijson.JSONError):
        for path, event, value in ijson.parse(ijson.from_iter(_chunks(text))):
            if path in _SESSION_KEYS and event == "string":
                session = value
            elif path in _LISTS and event == "start_array":
                return session, path
    return session, None


def _items(text: TextIO, path: str) -> Iterator[Record]:
    with suppress(ijson.JSONError):
        items = ijson.items(ijson.from_iter(_chunks(text)), path, use_float=True)
        yield from (item for item in items if isinstance(item, dict))


def _chunks(text: TextIO) -> Iterator[bytes]:
    while chunk := text.read(2**16):
        while "\\" in chunk[-6:] and (more := text.read(7)):  # never end inside an escape
            chunk += more
        yield (_LONE_SURROGATE.sub(r"\1", chunk) if "\\ud" in chunk or "\\uD" in chunk else chunk).encode()
