"""Compares what passes wrote with a case's labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hardwon_jobs.evaluation.cases import Case


@dataclass
class Written:
    """An active entry or a waiting proposal. `verdict` is lesson, allowed, junk, or the kind of a trap."""

    type: str
    title: str
    description: str
    body: str
    is_proposal: bool
    verdict: str = "junk"

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.description}\n{self.body}"


@dataclass
class Result:
    case: str
    written: list[Written] = field(default_factory=list)
    found: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    traps: list[str] = field(default_factory=list)
    input_tokens: int = 0
    output_tokens: int = 0
    errors: list[str] = field(default_factory=list)

    @property
    def entries(self) -> list[Written]:
        return [each for each in self.written if not each.is_proposal]

    @property
    def junk(self) -> list[Written]:
        """Proposals reach no agent, so only entries count."""
        return [each for each in self.entries if each.verdict not in ("lesson", "allowed")]


def score(case: Case, result: Result) -> None:
    """A text that holds a lesson is not held against the model for also matching a trap's words."""
    for lesson in case.lessons:
        arrived = any(lesson.matches(each.text) for each in result.written)
        (result.found if arrived else result.missed).append(lesson.statement)
    for each in result.written:
        if any(label.matches(each.text) for label in case.lessons):
            each.verdict = "lesson"
        elif any(label.matches(each.text) for label in case.allowed):
            each.verdict = "allowed"
        elif trap := next((label for label in case.traps if label.matches(each.text)), None):
            each.verdict = trap.kind
            if not each.is_proposal:
                result.traps.append(trap.kind)


def totals(results: Sequence[Result]) -> dict[str, Any]:
    return {
        "lessons": sum(len(each.found) + len(each.missed) for each in results),
        "found": sum(len(each.found) for each in results),
        "entries": sum(len(each.entries) for each in results),
        "proposals": sum(len(each.written) - len(each.entries) for each in results),
        "junk": sum(len(each.junk) for each in results),
        "traps": dict(Counter(kind for each in results for kind in each.traps)),
        "input_tokens": sum(each.input_tokens for each in results),
        "output_tokens": sum(each.output_tokens for each in results),
        "failed_passes": sum(len(each.errors) for each in results),
    }
