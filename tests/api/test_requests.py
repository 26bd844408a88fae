"""Malformed and oversized requests."""

import pytest
from graphql import get_introspection_query

from tests.support.api import refusal


@pytest.fixture
def setup():
    return "embedded"


def nested(pairs):
    return '{ project(key: "api") { ' + "latestPass { project { " * pairs + "id" + " } }" * pairs + " } }"


@pytest.mark.parametrize(
    ("query", "named"),
    [
        (nested(6), "depth of 12"),
        (nested(5000), "depth of 12"),
        ("{" + " ".join(f"a{n}: viewer {{ kind }}" for n in range(31)) + "}", "Allowed: 30"),
        ("{ entries(first: 101) { totalCount } }", "100 items"),
        ("{ viewer { " + "kind " * 60_000 + "} }", "10000 tokens"),
        ("{ viewer { kind } } #" + "x" * 10_000_000, "2 MB"),
    ],
    ids=["depth", "great depth", "aliases", "page", "tokens", "size"],
)
def test_a_request_past_a_limit_is_refused_by_name(team, query, named):
    refused = refusal(team.owner.execute, query)
    assert (refused.code, named in refused.message) == ("LIMIT_EXCEEDED", True), refused.message


def test_requests_within_the_limits_are_answered(team):
    assert team.owner.execute(nested(5)) == {"project": {"latestPass": None}}
    assert team.api(None).execute(get_introspection_query())["__schema"]["queryType"]["name"] == "Query"


def test_nested_lists_cant_multiply_past_ten_thousand_nodes(team):
    entry = team.write()
    for number in range(100):
        entry = team.owner.update(entry, body=f"Version {number}.")
    query = "{ auditEvents(first: 100) { nodes { entry { revisions(first: 100) { nodes { id } } } } } }"
    refused = refusal(team.owner.execute, query)
    assert (refused.code, "10,000 nodes" in refused.message) == ("LIMIT_EXCEEDED", True)


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"7",
        b"null",
        b"\xff\xfe\xfd",
        b"[" * 100_000,
        b"{}",
        b'{"query": 7}',
        b'{"query": "{"}',
        b'{"query": "{ nothing }"}',
        b'{"query": "{ viewer { kind } }", "operationName": []}',
        b'{"query": "{ viewer { kind } }", "operationName": "other"}',
        b'{"query": "{ viewer { \\ud800 } }"}',
        b'{"query": "fragment a on Query { ...a } { ...a }"}',
        b'{"query": "subscription { passNotifications { id } }"}',
        b'{"query": "{ entries(after: \\"what\\") { totalCount } }"}',
        b'{"query": "{ entries(first: -1) { totalCount } }"}',
        b'{"query": "{ entries(filter: {changedSince: 7}) { totalCount } }"}',
        b'{"query": "query($t: EntryType) {entries(filter: {type: $t}) {totalCount}}", "variables": {"t": "\\ud800"}}',
        b'{"query": "query($id: ID!) { entry(id: $id) { id } }", "variables": {"id": {}}}',
    ],
    ids=lambda body: repr(body[:70]),
)
def test_a_malformed_request_gets_a_coded_error(team, body):
    response = team.owner.request("POST", "/graphql", {"Content-Type": "application/json"}, content=body)
    assert response.status_code in (200, 400)
    assert response.json()["errors"][0]["extensions"]["code"] == "INVALID"


def test_a_wrong_method_gets_a_coded_error(team):
    response = team.owner.request("GET", "/api/transcripts")
    assert (response.status_code, response.headers["allow"]) == (405, "POST")
    assert response.json()["errors"][0]["extensions"]["code"] == "INVALID"


def test_a_refused_field_leaves_no_half_started_work_behind(team):
    run = team.run(team.task())
    for _ in range(3):
        run.create()
    query = "{ tasks { totalCount } entries { totalCount nodes { anchors { path } scope { task { id } } } } }"
    # Python warns only once it has collected them.
    for _ in range(100):
        assert refusal(run.execute, query).code == "FORBIDDEN"
    assert "never awaited" not in team.deployment.log
