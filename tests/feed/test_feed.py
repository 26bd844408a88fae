"""The lists that the admin's feed and task page are made of."""

from tests.support.api import refusal
from tests.support.team import scope


def feed(api, team):
    return api.query("feed", "seenUntil unseen stages", projectId=team.project["id"])


def see(api, team, until):
    api.mutate("feedMarkSeen", projectId=team.project["id"], until=until)


def test_each_person_has_their_own_place_in_the_feed(team):
    first = team.run(stage="review").create()
    team.write()
    see(team.reader, team, first["updatedAt"])
    team.run(stage="develop").create()
    assert feed(team.reader, team) == {"seenUntil": first["updatedAt"], "unseen": 1, "stages": ["develop", "review"]}
    assert feed(team.owner, team)["unseen"] == 2


def test_the_place_moves_neither_back_nor_into_the_future(team):
    run = team.run()
    run.create()
    see(team.owner, team, "2999-01-01T00:00:00Z")
    see(team.owner, team, "2001-01-01T00:00:00Z")
    assert feed(team.owner, team)["unseen"] == 0
    run.create()
    assert feed(team.owner, team)["unseen"] == 1


def test_a_restricted_project_has_no_feed_for_outsiders(team):
    team.project = team.new_project("vault", restricted=True)
    assert refusal(feed, team.editor, team).code == "NOT_FOUND"
    assert refusal(see, team.editor, team, "2001-01-01T00:00:00Z").code == "NOT_FOUND"


def test_a_projects_list_can_include_what_the_organisation_shares(team):
    team.write("Own")
    team.write("Shared", scope=scope("ORGANISATION"))
    team.write("Another project's", scope=scope("PROJECT", team.new_project("web")))
    listed = team.owner.entries(projectId=team.project["id"], withShared=True)
    assert [entry["title"] for entry in listed] == ["Shared", "Own"]


def test_entries_can_be_listed_by_the_task_that_they_came_from(team):
    task = team.task()
    learned = team.run(task).create(scope=scope("PROJECT"))
    team.run(team.task()).create(scope=scope("PROJECT"))
    assert team.owner.entries(sourceTaskId=task["id"]) == [learned]
