"""How far a person has read a project's AI feed."""

from hardwon.core import columns
from hardwon.core.columns import Row


class FeedVisit(Row):
    person = columns.link("Person")
    project = columns.link("Project")
    # When the newest change that they saw was made.
    seen_until = columns.moment()

    class Meta:
        table = "feed_visit"
        indexes = (("person_id", "project_id"),)
