"""The turns of a transcript, and the form in which they are stored and sent."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import orjson

from hardwon.core.kinds import Speaker

HEADER_KEY = "hardwon_transcript"


# Not frozen, which takes three times as long to make, for each of a long session's turns.
@dataclass(slots=True)
class Turn:
    """Something said, or one tool call (`call`) with its output (`text`)."""

    speaker: Speaker
    text: str
    call: str = ""
    failed: bool = False


@dataclass(slots=True)
class Transcript:
    format: str
    session: str | None = None
    turns: list[Turn] = field(default_factory=list)


def dump_turns(turns: Iterable[Turn]) -> str:
    """One JSON object a line, each line ended, so that two dumps can be joined."""
    return "".join(orjson.dumps(turn).decode() + "\n" for turn in turns)


def load_turns(text: str) -> list[Turn]:
    # Not splitlines(): JSON leaves U+2028 and its like unescaped.
    records = map(orjson.loads, filter(None, text.split("\n")))
    return [Turn(Speaker[record["speaker"]], record["text"], record["call"], record["failed"]) for record in records]


def dump_transcript(transcript: Transcript) -> bytes:
    """Hardwon's own format, which `read_transcript` reads like any other."""
    header = {HEADER_KEY: 1, "format": transcript.format, "session": transcript.session}
    return orjson.dumps(header) + b"\n" + dump_turns(transcript.turns).encode()
