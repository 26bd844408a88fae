"""Searching a list finds what that list holds."""

import pytest

from tests.support.team import scope


@pytest.fixture
def setup():
    return "embedded"


@pytest.mark.parametrize(("shared_too", "expected"), [(False, {"Own"}), (True, {"Own", "Shared"})])
def test_a_projects_list_is_searched_with_or_without_the_shared_entries(team, shared_too, expected):
    team.write("Own", body="Zeppelins dock at noon.")
    team.write("Shared", body="Zeppelins need helium.", scope=scope("ORGANISATION"))
    team.write("Other", body="Zeppelins are slow.", scope=scope("PROJECT", team.new_project("web")))
    wanted = {"projectId": team.project["id"], "withShared": shared_too}
    hits = team.owner.query("entrySearch", "entry { title }", query="zeppelins", filter=wanted)
    assert {hit["entry"]["title"] for hit in hits} == expected
