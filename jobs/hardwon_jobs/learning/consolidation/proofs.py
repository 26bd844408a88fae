"""Turns what a model offers as proof from the code into proof, or into the reason why it is none."""

from dataclasses import dataclass

from hardwon.core.errors import Refusal, invalid
from hardwon.core.text import one_line
from hardwon.examinations.models import AnchorState, Check
from hardwon.work.transcripts import shorten
from hardwon_jobs.learning.anchors import find_snippet
from hardwon_jobs.learning.fidelity import terms
from hardwon_jobs.learning.repository import RepositoryError, Snapshot

LONGEST_QUOTE = 1_000


@dataclass(frozen=True)
class Quote:
    """Code that is really there."""

    path: str
    line: int
    text: str
    code: Snapshot

    def __str__(self) -> str:
        return f"{self.path}:{self.line} at commit {self.code.commit[:10]} has `{shorten(one_line(self.text), 400)}`."

    def as_check(self) -> Check:
        return Check(
            path=self.path,
            snippet=self.text,
            found=True,
            state=AnchorState.INTACT,
            current_path=self.path,
            line=self.line,
            blob=self.code.blob_id(self.path),
            seen_at=None,
        )


async def verify_quote(code: Snapshot | None, path: str, quote: str) -> Quote | Refusal:
    if code is None:
        return invalid("It rests on the code, and this pass has no repository.")
    quote, path = quote.strip(), path.removeprefix("./")
    if not terms(quote) or not 5 <= len(quote) <= LONGEST_QUOTE:
        return invalid("Its quote is too short or too long to prove anything.")
    try:
        line = await find_snippet(code, path, quote)
    except RepositoryError as error:
        return invalid(f"Its quote could not be checked. {error}")
    if line is None:
        return invalid(f"The code that it quotes is not in {path[:200] or 'a file'} at commit {code.commit[:10]}.")
    return Quote(path, line, quote, code)
