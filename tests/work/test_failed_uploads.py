"""An upload that fails changes nothing, and is no fault of the server's."""

import socket
from urllib.parse import urlsplit

import pytest

from tests.support.waiting import until


@pytest.fixture
def setup():
    return "embedded"


def test_a_capture_that_cant_be_read_opens_no_task(team):
    team.update_project(captureEnabled=True)
    assert team.assistant.request("POST", "/api/transcripts?branch=fix", content=b"").status_code == 400
    assert team.owner.nodes("tasks", "id") == []


def test_a_sender_that_hangs_up_leaves_no_traceback(team):
    task, sender, server = team.task(), team.token("SERVICE"), urlsplit(team.deployment.url)
    before = team.deployment.log.count("Traceback")
    with socket.create_connection((server.hostname, server.port)) as connection:
        connection.sendall(
            f"POST /api/tasks/{task['id']}/transcripts HTTP/1.1\r\nHost: {server.netloc}\r\n"
            f"Authorization: Bearer {sender.token}\r\nContent-Length: 100\r\n\r\nuser: ".encode()
        )
        until(lambda: team.owner.query("tokens", "nodes { lastUsedAt }", first=1)["nodes"][0]["lastUsedAt"])
    assert sender.upload(task, b"user: The queue needs a dead-letter exchange.").json()["stored"]
    assert team.deployment.log.count("Traceback") == before
