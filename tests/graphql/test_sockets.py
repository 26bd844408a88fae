"""What a WebSocket does with messages that no good client sends."""

import json
from contextlib import contextmanager

import pytest
from websockets import ConnectionClosed

VIEWER = "{ viewer { kind } }"


@pytest.fixture
def setup():
    return "embedded"


@contextmanager
def opened(team):
    """With the token in the header, and the nulls that typed clients write."""
    logged = len(team.deployment.log)
    with team.owner.socket(additional_headers=team.owner.headers) as socket:
        socket.send(json.dumps({"type": "connection_init", "id": None, "payload": None}))
        assert json.loads(socket.recv(60))["type"] == "connection_ack"
        yield socket
    assert "Traceback" not in team.deployment.log[logged:]


def subscribe(payload, id="1"):
    return {"type": "subscribe", "id": id, "payload": payload}


@pytest.mark.parametrize(
    "message",
    [
        [],
        None,
        {"type": "x" * 200},
        {"type": "\ud800"},
        {"type": "complete", "id": {}},
        subscribe(None),
        subscribe({"query": 7}),
        subscribe({"query": VIEWER}, id=[]),
        subscribe({"query": VIEWER}, id=None),
        subscribe({"query": VIEWER, "variables": [1]}),
        subscribe({"query": VIEWER, "operationName": "x" * 200}),
        subscribe({"query": f'{{ "{"é" * 200}"'}),
    ],
    ids=lambda message: ascii(message)[:100],
)
def test_a_malformed_message_closes_the_socket_with_a_reason(team, message):
    with opened(team) as socket:
        socket.send(json.dumps(message))
        with pytest.raises(ConnectionClosed) as closed:
            socket.recv(60)
    assert (closed.value.rcvd.code, bool(closed.value.rcvd.reason)) == (4400, True)


@pytest.mark.parametrize(("query", "code"), [("", "INVALID"), ("{ a " * 5000, "LIMIT_EXCEEDED")], ids=["empty", "deep"])
def test_a_query_that_cant_be_read_gets_a_coded_error(team, query, code):
    with opened(team) as socket:
        socket.send(json.dumps(subscribe({"query": query})))
        assert json.loads(socket.recv(60))["payload"][0]["extensions"]["code"] == code


def test_a_stream_of_events_tells_of_a_syntax_error_too(team):
    request = {"query": "subscription Ended { passNotifications { id }", "operationName": "Ended"}
    answer = team.owner.request("POST", "/graphql", {"Accept": "text/event-stream"}, json=request)
    assert "Syntax Error" in answer.text
