"""What earlier imports brought in."""

from tortoise.fields import Field

from hardwon.core import columns
from hardwon.core.columns import Row


class Origin(Row):
    """Ties a section or row of a file to the entry or proposal that it became. It holds digests, never text."""

    # Each of these includes the scope that was imported into.
    key = columns.optional_text()
    body_key = columns.optional_text()
    checksum = columns.text()
    # Field by field, what the file said last time: the base against which both sides' changes are told.
    base: Field[dict[str, str]] = columns.structure(dict)
    # Set where an export came back to its own scope. The base then holds for that export, and not for an older one.
    exported_as = columns.optional_text()

    entry_id = columns.optional_text()
    proposal_id = columns.optional_text()

    class Meta:
        table = "import_origin"
        indexes = (("key",), ("body_key",), ("checksum",))
