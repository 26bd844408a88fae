"""Rules that are proposed from what people keep archiving."""

import pytest

from tests.support.team import Team
from tests.support.tidying import ai_entries


@pytest.fixture
def team(learning_team):
    return learning_team


def archive_notes(team, *titles):
    for entry in ai_entries(team, *titles):
        team.owner.change("entryArchive", entry, reason="Only a progress note")


def test_a_rule_is_proposed_once_people_have_archived_three_of_a_kind(team, model):
    rule = {"title": "Don't record progress", "description": "No progress notes", "body": "Leave progress out."}
    model.default = rule | {"entries": [1, 2, 3]}
    archive_notes(team, "Finished step one", "Finished step two")
    team.update_now()
    assert model.requests == []

    archive_notes(team, "Halfway through step three")
    team.update_now()
    team.update_now()
    [proposal] = team.proposals()
    assert (proposal["type"], proposal["title"], len(model.requests)) == ("RULE", rule["title"], 1)
    assert proposal["evidence"] == [{"quote": "Only a progress note", "speaker": "PERSON"}]

    team.owner.mutate("proposalAccept", id=proposal["id"])
    ai_entries(team, "Builds need Docker", "Docker is required for builds")
    team.update_now()
    assert rule["body"] in model.requests[-1].prompt


def test_without_a_model_the_same_reason_three_times_proposes_the_rule(deployment):
    team = Team(deployment)
    archive_notes(team, "Finished step one", "Finished step two", "Halfway through step three")
    team.update_now()
    [proposal] = team.proposals()
    assert (proposal["type"], "Only a progress note" in proposal["body"]) == ("RULE", True)
