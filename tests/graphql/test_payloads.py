"""What a mutation's payload selects is read like any query: with today's access, and within the limits."""

import pytest

from tests.support.api import refusal
from tests.support.team import Team


@pytest.fixture
def setup():
    return "embedded"


def test_a_new_project_is_its_makers_to_edit_in_the_answer_already(team):
    made = team.owner.mutate("projectCreate", "project { viewerCanEdit }", input={"key": "web", "name": "Web"})
    assert made == {"viewerCanEdit": True}


@pytest.fixture
def limited(shared, setup):
    return Team(shared(setup, HARDWON_LIMIT_NODES="50", HARDWON_RATE_LIMIT="30"))


def test_a_payload_counts_as_one_request_however_many_lists_it_opens(limited):
    drafts = [limited.draft(f"Fact {number}") for number in range(80)]
    made = limited.owner.mutate("entriesImport", "entries { revisions { totalCount } }", entries=drafts)
    assert made == [{"revisions": {"totalCount": 1}}] * 80


def test_lists_in_a_payload_count_towards_the_limit_on_nodes(limited):
    entry = limited.write()
    for number in range(9):
        entry = limited.owner.update(entry, body=f"Version {number}.")
    each = "a{}: entryMarkReviewed(id: $id, expectedVersion: 10) {{ entry {{ revisions {{ nodes {{ id }} }} }} }}"
    query = f"mutation($id: ID!) {{ {' '.join(map(each.format, range(6)))} }}"
    assert "50 nodes" in refusal(limited.owner.execute, query, id=entry["id"]).message
