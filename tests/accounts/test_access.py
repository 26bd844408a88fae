"""Who sees and changes what, across organisations, projects and scopes."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.api import refusal
from tests.support.team import Team, scope


def titles(api, **filter):
    return {entry["title"] for entry in api.entries(**filter)}


def test_nothing_crosses_between_organisations_with_the_same_project_key(deployment):
    teams = [Team(deployment), Team(deployment)]
    with ThreadPoolExecutor(8) as threads:
        written = list(threads.map(lambda n: teams[n % 2].write(f"Same {n // 2}", body=teams[n % 2].key), range(20)))
    ours, theirs = teams
    task = theirs.task()
    card = theirs.finish(task)

    assert {entry["body"] for entry in ours.owner.entries()} == {ours.key}
    assert ours.owner.query("entries", "totalCount")["totalCount"] == 10
    assert ours.owner.query("project", "id", key="api") == {"id": ours.project["id"]}
    assert ours.owner.entry(written[1]) is None
    assert ours.owner.entries(projectId=theirs.project["id"]) == ours.passes(theirs.project) == []
    assert ours.owner.nodes("notifications", "id") == []
    assert ours.owner.nodes("auditEvents", "id", filter={"entryId": written[1]["id"]}) == []
    for attempt in (
        lambda: ours.owner.update(written[1], body="Ours now."),
        lambda: ours.write(scope=theirs.in_project),
        lambda: ours.end(task),
        lambda: ours.run(project=theirs.project),
        lambda: ours.owner.mutate("passCancel", id=card["id"]),
        lambda: ours.owner.mutate("tokenRevoke", id=theirs.platform.id),
    ):
        assert refusal(attempt).code == "NOT_FOUND"


def test_a_project_is_matched_by_its_whole_key_and_an_unknown_one_is_an_error(team):
    team.write("In api")
    team.write("In api-v2", scope=scope("PROJECT", team.new_project("api-v2")))
    assert titles(team.run()) == titles(team.owner, projectId=team.project["id"]) == {"In api"}
    assert team.owner.query("project", "id", key="ap") is None
    assert refusal(team.api(team.assistant.token, **{"X-Hardwon-Project": "ap"}).entries).code == "NOT_FOUND"


def test_a_restricted_project_does_not_exist_for_others(team):
    vault = team.new_project("vault", restricted=True)
    editor, assistant = team.editor, team.token("ASSISTANT", team.editor)
    hidden = team.run(team.task(vault), project=vault).create(scope=scope("PROJECT", vault))
    moved = team.run(team.task(vault), project=vault).create("Moved out")
    team.owner.change("entryMove", moved, to=scope("ORGANISATION"))

    for outsider in (editor, assistant, team.token("SERVICE", projectIds=[team.project["id"]])):
        assert outsider.query("project", "id", key="vault") is None
        assert [(entry["title"], entry["source"]) for entry in outsider.entries()] == [("Moved out", None)]
    assert refusal(editor.update, hidden, body="x").message == refusal(editor.update, hidden | {"id": "0"}).message
    assert "vault" not in str(editor.nodes("auditEvents", "summary project { key } task { key }"))

    team.owner.mutate("projectMemberSet", projectId=vault["id"], personId=editor.id, role="READER")
    assert assistant.entry(hidden)["id"] == hidden["id"]
    assert refusal(editor.update, hidden, body="x").code == "FORBIDDEN"


def test_an_editor_of_one_project_cant_write_elsewhere(team):
    web, person = team.new_project("web"), team.reader
    team.owner.mutate("projectMemberSet", projectId=web["id"], personId=person.id, role="EDITOR")
    entry = person.create(scope=scope("PROJECT", web))
    assert refusal(person.create, scope=team.in_project).code == "FORBIDDEN"
    assert refusal(person.create, scope=scope("ORGANISATION")).code == "FORBIDDEN"
    assert refusal(person.change, "entryMove", entry, to=scope("ORGANISATION")).code == "FORBIDDEN"
    assert refusal(person.mutate, "passStart", projectId=team.project["id"]).code == "FORBIDDEN"


def test_a_tasks_entries_reach_its_runs_and_people_and_a_space_those_who_chose_it(team):
    task, space = team.task(), team.owner.mutate("spaceCreate", key="infra", name="Infra")
    team.write("Organisation", scope=scope("ORGANISATION"))
    team.write("Space", scope=scope("SPACE", space))
    team.write("Task", scope=scope("TASK", task))
    assert titles(team.reader) == titles(team.platform) == {"Organisation", "Space", "Task"}
    assert titles(team.run(task)) == {"Organisation", "Task"}
    assert titles(team.run(team.task(), spaceIds=[space["id"]])) == titles(team.assistant) == {"Organisation", "Space"}


def test_agents_see_no_history_and_make_no_tokens(team):
    entry = team.write()
    team.update_now()
    for agent in (team.assistant, team.run()):
        assert agent.query("project", "latestPass { id }", key="api") == {"latestPass": None}
        for field in ("auditEvents", "notifications", "proposals", "tasks", "usage", "tokens"):
            assert refusal(agent.query, field, "totalCount").code == "FORBIDDEN"
        assert refusal(agent.query, "entry", "revisions { totalCount }", id=entry["id"]).code == "FORBIDDEN"
        assert refusal(agent.mutate, "tokenCreate", kind="PERSONAL", name="mine").code == "FORBIDDEN"


def test_an_organisation_keeps_an_owner(team):
    me = team.owner.query("viewer", "person { id }")["person"]["id"]
    assert refusal(team.owner.mutate, "memberRemove", id=me).code == "INVALID"
    assert refusal(team.owner.mutate, "memberUpdate", id=me, role="READER").code == "INVALID"
    assert refusal(team.editor.mutate, "memberUpdate", id=team.editor.id, role="OWNER").code == "FORBIDDEN"
