"""What extraction wants written, once code has checked it against the material."""

from dataclasses import dataclass, field, replace

from hardwon.entries.drafts import TRIGGERS_LIMIT, Draft
from hardwon.entries.models import Entry, Triggers

_MOST_EVIDENCE = 20


@dataclass
class Lesson:
    draft: Draft
    # Why it must wait for a person, if it must.
    doubt: str | None = None
    # The entry that it amends, as the model read it.
    updates: Entry | None = None
    # Whether a person or the agent bears it out. If not, none of its text may reach an agent unconfirmed.
    grounded: bool = False


@dataclass
class Findings:
    lessons: list[Lesson] = field(default_factory=list)
    # By entry id: whether a task's entry moves to the project. One that is absent was passed over.
    moves: dict[str, bool] = field(default_factory=dict)


def carried_over(draft: Draft, earlier: Draft | Entry) -> Draft:
    """A new text keeps the triggers and the latest evidence of the one that it replaces."""
    evidence = [*(each for each in earlier.evidence if each not in draft.evidence), *draft.evidence]
    paths = list(dict.fromkeys([*draft.triggers["paths"], *earlier.triggers["paths"]]))
    errors = list(dict.fromkeys([*draft.triggers["errors"], *earlier.triggers["errors"]]))
    triggers: Triggers = {"paths": paths[:TRIGGERS_LIMIT], "errors": errors[:TRIGGERS_LIMIT]}
    return replace(draft, evidence=evidence[-_MOST_EVIDENCE:], triggers=triggers)
