"""The API as the graphql-http audit and the graphql-ws client find it."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.support.services import from_npm, program


@pytest.fixture
def setup():
    return "embedded"


def node(script, *arguments):
    for package in ("graphql-http", "graphql-ws"):
        from_npm(package)
    return subprocess.Popen([program("node"), Path(__file__).with_name(script), *arguments], stdout=subprocess.PIPE)


def test_the_graphql_over_http_audit_passes_every_must(deployment):
    report = json.loads(node("audit.mjs", f"{deployment.url}/graphql").communicate()[0])
    assert report["musts"] > 10
    assert [failure for failure in report["failed"] if failure.startswith("MUST")] == []


def test_the_graphql_ws_client_receives_a_notification(team):
    client = node("subscribe.mjs", team.deployment.url.replace("http", "ws") + "/graphql", team.platform.token)
    card = team.finish(team.task())
    assert json.loads(client.communicate()[0]) == {"data": {"passNotifications": {"pass": {"id": card["id"]}}}}
