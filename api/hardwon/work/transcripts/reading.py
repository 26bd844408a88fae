"""Tells a transcript's format by its content, and reads it."""

import codecs
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, groupby, islice
from typing import BinaryIO, TextIO

from hardwon.core.errors import invalid
from hardwon.core.kinds import Speaker
from hardwon.work.transcripts import prose
from hardwon.work.transcripts.claude_code import ClaudeCode
from hardwon.work.transcripts.codex import Codex, CodexStream
from hardwon.work.transcripts.condensing import condense, printable
from hardwon.work.transcripts.messages import Messages, SweAgent
from hardwon.work.transcripts.reader import Reader, text_of
from hardwon.work.transcripts.records import Record, read_records
from hardwon.work.transcripts.trajectories import Atif, OpenHands, OpenHandsSdk
from hardwon.work.transcripts.turns import HEADER_KEY, Transcript, Turn

Taker = Callable[[Iterator[Turn]], object]

_RECORDS_TO_TELL_BY = 1_000
_UNKNOWN = (
    "The file is JSON, but holds no conversation in a format that Hardwon reads: Claude Code, Codex, ATIF, OpenHands, "
    "SWE-agent, or a list of messages with a role and content."
)


class Condensed(Reader):
    """What `dump_transcript` writes. It comes from a client, so it is masked and bounded again like any other."""

    format = "hardwon"

    @staticmethod
    def recognises(record: Record) -> bool:
        return HEADER_KEY in record

    def read(self, record: Record) -> Iterator[Turn]:
        if HEADER_KEY in record:
            self.session = record.get("session")
        else:
            call, failed = text_of(record.get("call")), bool(record.get("failed"))
            yield Turn(Speaker(record["speaker"]), text_of(record["text"]), call, failed)


_READERS: tuple[type[Reader], ...] = (
    *(Condensed, ClaudeCode, Codex, CodexStream),
    *(Atif, OpenHandsSdk, OpenHands, SweAgent, Messages),
)
_FORMATS = (*(reader.format for reader in _READERS), "aider", "specstory", "text")


def read_transcript(file: BinaryIO) -> Transcript:
    """Reads a seekable, unpacked file into masked turns. A longer copy of a session starts with the same turns."""
    turns: list[Turn] = []
    return Transcript(*stream_transcript(file, turns.extend), turns)


def check_transcript(file: BinaryIO) -> None:
    """Raises what `read_transcript` would, having read no more than tells the format."""
    stream_transcript(file, lambda turns: None)


def stream_transcript(file: BinaryIO, take: Taker) -> tuple[str, str | None]:
    """Hands the turns to `take` as they are read. Returns the format and the session."""
    file.seek(0)
    # PowerShell's redirection writes UTF-16. Without the mark, any binary file could pass for it.
    encoding = "utf-16" if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, errors="replace")
    try:
        return _read(text, take)
    finally:
        text.detach()  # the file stays the caller's to close


def _read(text: TextIO, take: Taker) -> tuple[str, str | None]:
    start = text.read(8192)
    text.seek(0)
    if not start.strip():
        raise invalid("The transcript is empty.")
    unreadable = sum(char == "\ufffd" or not (char.isprintable() or char.isspace()) for char in start)
    if unreadable > 2 + len(start) // 10 or start.startswith(("%PDF-", "PK\x03\x04")):
        raise invalid("The transcript is not text in UTF-8. Send the agent's own log, unpacked or gzipped.")

    records = read_records(text)
    seen: list[Record] = []
    for record in islice(records, _RECORDS_TO_TELL_BY):
        seen.append(record)
        if kind := next((kind for kind in _READERS if kind.recognises(record)), None):
            reader = kind()
            take(_condensed(_turns(reader, chain(seen, records))))
            origin = record.get("format") if kind is Condensed else None
            return str(origin) if origin in _FORMATS else kind.format, _session(reader.session)
    if start.lstrip().removeprefix("[").lstrip().startswith(("{", "]")):
        raise invalid(_UNKNOWN)

    text.seek(0)
    name, session, read = prose.recognise(printable(start))
    take(_condensed(read(map(printable, text))))
    return name, _session(session)


def _turns(reader: Reader, records: Iterable[Record]) -> Iterator[Turn]:
    for record in records:
        # Clients add and reshape records with every release: one of an unknown shape costs only itself.
        with suppress(LookupError, TypeError, AttributeError, ValueError, RecursionError):
            yield from reader.read(record)


def _condensed(turns: Iterable[Turn]) -> Iterator[Turn]:
    # Clients record speech twice, and a prompt again each time that a hook blocks it.
    distinct = (turn for turn, _ in groupby(turns))
    return (turn for turn, _ in groupby(filter(None, map(condense, distinct))))


def _session(name: object) -> str | None:
    return name if isinstance(name, str) and name.isprintable() and 0 < len(name) <= 200 else None
