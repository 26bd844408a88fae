"""What consolidation has looked at. It is kept beside the entries, so that looking at one makes no revision."""

from enum import auto
from typing import TypedDict

from tortoise.fields import Field

from hardwon.core import columns
from hardwon.core.columns import Row
from hardwon.core.kinds import Kind


class AnchorState(Kind):
    UNCHECKED = auto()
    INTACT = auto()
    MOVED = auto()
    CHANGED = auto()

    @property
    def is_whole(self) -> bool:
        return self in (AnchorState.INTACT, AnchorState.MOVED)


class Check(TypedDict):
    """The latest check of the anchor with this path and snippet."""

    path: str
    snippet: str
    # A pass found it as support for the entry; nobody gave it.
    found: bool
    state: str
    current_path: str
    line: int
    # The file's content when it was checked. While that stays, so does the state.
    blob: str | None
    # For a changed or unreadable anchor, when it was last seen whole.
    seen_at: str | None


class Examination(Row):
    """It has its entry's id."""

    # The entry as a model last saw it.
    version = columns.count()
    digest = columns.text("")
    examined_at = columns.optional_moment()
    # What it was last marked for. Once a person has reviewed that, it is not raised again for the same text.
    doubt = columns.text("")

    checks: Field[list[Check]] = columns.structure(list)
    checked_at = columns.optional_moment()
    # An anchor has changed since a model last saw the entry.
    due = columns.flag()

    class Meta:
        table = "examination"


class Survey(Row):
    """How far consolidation has got with a project. It has the project's id."""

    # People's changes, and their archives of AI entries, have been considered up to here.
    people_seq = columns.count()
    archives_seq = columns.count()
    # The archived entries that a rule has been proposed for.
    ruled_ids: Field[list[str]] = columns.structure(list)
    # The commit at which the last share of unanchored entries was examined.
    rotated_commit = columns.optional_text()

    # The latest attempt to fetch the repository.
    url = columns.optional_text()
    commit = columns.optional_text()
    fetched_at = columns.optional_moment()
    problem = columns.optional_text()

    class Meta:
        table = "survey"
