"""Entries, and every version that each has had."""

from typing import Any, TypedDict

from tortoise.fields import Field

from hardwon.core import columns
from hardwon.core.columns import Owned, Row
from hardwon.core.kinds import ActorKind, AuthorKind, EntryState, EntryType, ScopeKind


class Triggers(TypedDict):
    paths: list[str]
    errors: list[str]


class Evidence(TypedDict):
    quote: str
    speaker: str


class Anchor(TypedDict):
    path: str
    snippet: str
    commit: str | None


def no_triggers() -> Triggers:
    return {"paths": [], "errors": []}


class Written(Owned):
    """What an entry and a proposal for one share: a text, and the scope that it is for."""

    name = columns.text()
    type = columns.choice(EntryType)
    title = columns.text()
    description = columns.text()
    body = columns.text()
    # A digest of the body, case and spacing aside.
    fingerprint = columns.text()
    triggers = columns.structure(no_triggers)
    evidence: Field[list[Evidence]] = columns.structure(list)
    anchors: Field[list[Anchor]] = columns.structure(list)

    scope = columns.choice(ScopeKind)
    # The id of the organisation, space, project or task.
    scope_id = columns.text()
    # Set for a project's own and for its tasks'.
    project_id = columns.optional_text()

    # Where the AI wrote it. A person's keeps only the project, which decides who may read its evidence.
    stage = columns.optional_text()
    source_project_id = columns.optional_text()
    source_task_id = columns.optional_text()

    class Meta:
        abstract = True

    @property
    def task_id(self) -> str | None:
        return self.scope_id if self.scope is ScopeKind.TASK else None


class Entry(Written):
    """`seq` is that of its latest change."""

    task_round = columns.count()
    author = columns.choice(AuthorKind)
    author_id = columns.optional_text()
    upfront = columns.flag()
    permanent = columns.flag()
    needs_review = columns.flag()
    review_reason = columns.optional_text()
    state = columns.choice(EntryState)
    archive_reason = columns.optional_text()
    archived_by = columns.optional_choice(ActorKind)
    version = columns.count()
    updated_at = columns.moment()

    class Meta:
        table = "entry"
        # The columns after `seq` let a list filter and count without reading rows. Rare values have partial indexes.
        indexes = (
            ("organisation_id", "seq", "state", "project_id", "type", "scope", "updated_at"),
            ("project_id", "state", "seq", "organisation_id", "type", "scope", "updated_at"),
            ("scope_id", "state", "seq"),
            ("needs_review", "organisation_id", "state", "seq"),
            ("name", "organisation_id", "state", "seq"),
            ("fingerprint", "organisation_id"),
        )

    @property
    def is_active(self) -> bool:
        return self.state is EntryState.ACTIVE

    @property
    def closed_with_task(self) -> bool:
        """Archived only because its task's scope closed, and untouched since."""
        return self.archived_by is ActorKind.SYSTEM


class Revision(Row):
    """An entry as one change left it. It has the id of that change's audit event, which says who acted and when."""

    entry = columns.link("Entry")
    entry_id: str
    version = columns.count()
    snapshot: Field[dict[str, Any]] = columns.structure(dict)

    class Meta:
        table = "revision"
