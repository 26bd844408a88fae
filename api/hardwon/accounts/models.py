"""Organisations, their people, projects and spaces, and the tokens that open them."""

from enum import auto

from tortoise.fields import BinaryField, Field

from hardwon.core import columns
from hardwon.core.columns import Owned, Row
from hardwon.core.kinds import Kind, Role


class Organisation(Row):
    key = columns.text()
    name = columns.text()
    passes_enabled = columns.flag(True)
    ai_writes_enabled = columns.flag(True)
    inbox_required = columns.flag()
    # The owner's cap on a month's tokens; 0 leaves it to the operator's.
    monthly_token_cap = columns.count()
    # For how many days raw material is kept; 0 for ever.
    retention_days = columns.count()
    created_at = columns.moment()
    # The last number drawn by any change in the organisation.
    seq = columns.count()
    # Moves whenever who may do what changes, so that each process can tell when an Actor it remembers is stale.
    access_version = columns.count()
    # Moves with each erasure, so that each process forgets what it has indexed.
    erasures = columns.count()
    # Kept with the data, so that cursors hold on every replica, and after a restore that lacks the secret key.
    cursor_key = BinaryField()

    class Meta:
        table = "organisation"


class Person(Owned):
    """A member of one organisation. The row outlives the membership, since entries and events name it."""

    email = columns.text()
    name = columns.text()
    role = columns.choice(Role)
    removed_at = columns.optional_moment()
    # The account that signs in as this member. None until they have joined.
    account_id = columns.optional_text()

    class Meta:
        table = "person"
        indexes = (("email",), ("account_id",))


class Project(Owned):
    key = columns.text()
    name = columns.text()
    repository_url = columns.optional_text()
    # Sealed.
    repository_credential = columns.optional_text()
    restricted = columns.flag()
    capture_enabled = columns.flag()

    class Meta:
        table = "project"


class ProjectMember(Owned):
    project = columns.link("Project")
    project_id: str
    person = columns.link("Person")
    person_id: str
    role = columns.choice(Role)

    class Meta:
        table = "project_member"


class Space(Owned):
    key = columns.text()
    name = columns.text()
    description = columns.text("")

    class Meta:
        table = "space"


class Credential(Kind):
    PERSONAL = auto()
    ASSISTANT = auto()
    SERVICE = auto()
    RUN = auto()
    SESSION = auto()


class Token(Owned):
    """Every credential. A run is nothing more than its token."""

    kind = columns.choice(Credential)
    name = columns.text()
    digest = columns.text()
    # Who made it, or made the service token that did. It never does more than they can.
    person = columns.link("Person")
    person_id: str
    # The projects that a service token is limited to; None for all.
    project_ids: Field[list[str] | None] = columns.Json(null=True)
    expires_at = columns.optional_moment()
    revoked_at = columns.optional_moment()
    last_used_at = columns.optional_moment()

    # A run's fixed context, and the token that started it.
    project_id = columns.optional_text()
    task_id = columns.optional_text()
    stage = columns.optional_text()
    space_ids: Field[list[str]] = columns.structure(list)
    parent_id = columns.optional_text()

    class Meta:
        table = "token"
        indexes = (("organisation_id", "seq"), ("task_id",), ("parent_id",), ("person_id",))
