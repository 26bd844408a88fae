"""A request that began before its caller's access ended gets nothing afterwards."""

import json

import pytest

from tests.support.waiting import until

JSON = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def late_upload(team, caller, task, meanwhile):
    """Its body arrives after the server has seen the token, and after `meanwhile`."""

    def admitted():
        return any(
            each["lastUsedAt"] for each in team.owner.nodes("tokens", "id lastUsedAt") if each["id"] == caller.id
        )

    def body():
        yield b"user: The queue needs "
        until(admitted, what="the request to be admitted")
        meanwhile()
        yield b"a dead-letter exchange."

    return caller.upload(task, body())


@pytest.mark.parametrize("loss", ["token", "role", "project"])
def test_a_write_is_refused_if_access_ended_while_it_was_under_way(team, loss):
    task, caller = team.task(), team.token("PERSONAL", team.editor)
    lose = {
        "token": lambda: team.owner.mutate("tokenRevoke", id=caller.id),
        "role": lambda: team.owner.mutate("memberUpdate", id=team.editor.id, role="READER"),
        "project": lambda: team.update_project(restricted=True),
    }
    assert late_upload(team, caller, task, lose[loss]).status_code == 403
    assert team.owner.query("task", "material { totalCount }", id=task["id"]) == {"material": {"totalCount": 0}}


def test_a_change_to_the_access_of_others_disturbs_no_write(team):
    caller = team.token("PERSONAL", team.editor)
    assert late_upload(team, caller, team.task(), lambda: team.new_project("web")).json()["stored"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("/graphql", {"query": "{ entries { nodes { title } } }"}),
        ("/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "knowledge_list_entries"}}),
    ],
)
def test_a_request_that_is_held_open_reads_nothing_after_its_token_is_revoked(team, path, message):
    run = team.run()

    def body():
        yield b" "
        team.write("Written before")
        team.platform.mutate("runEnd", id=run.id)
        team.write("Written afterwards")
        yield json.dumps(message).encode()

    answer = run.request("POST", path, JSON, content=body()).text
    assert ("Written" in answer, "UNAUTHENTICATED" in answer) == (False, True)
