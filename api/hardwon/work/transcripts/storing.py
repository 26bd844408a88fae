"""A transcript on its way into the database, where a session is a series of parts."""

import hashlib
import weakref
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

import orjson

from hardwon.core.pacing import giving_way
from hardwon.work.transcripts.reading import stream_transcript
from hardwon.work.transcripts.turns import Turn

# A part is written and read in one go, and is in memory several times over meanwhile.
PART_BYTES = 1_000_000
_DIGEST_BYTES = 32


class Storable:
    """Making one reads the whole file, so it is done off the event loop."""

    def __init__(self, file: BinaryIO) -> None:
        self._lines = SpooledTemporaryFile(PART_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._lines.close)
        self._digests, self._ends = bytearray(), array("Q", [0])
        self.format, _ = stream_transcript(file, self._take)

    def __len__(self) -> int:
        return len(self._ends) - 1

    def digest(self, turns: int) -> str:
        """Of the session's first `turns` turns."""
        return self._digests[(turns - 1) * _DIGEST_BYTES : turns * _DIGEST_BYTES].hex()

    def parts(self, start: int) -> Iterator[tuple[str, int]]:
        """The turns after the first `start`: each part's text, and the number of its last turn."""
        while start < len(self):
            end = min(bisect_left(self._ends, self._ends[start] + PART_BYTES), len(self))
            self._lines.seek(self._ends[start])
            yield self._lines.read(self._ends[end] - self._ends[start] - 1).decode(), end
            start = end

    def _take(self, turns: Iterator[Turn]) -> None:
        running = hashlib.sha256()
        for line in map(orjson.dumps, giving_way(turns)):
            running.update(line)
            self._digests += running.digest()
            self._ends.append(self._ends[-1] + self._lines.write(line + b"\n"))
