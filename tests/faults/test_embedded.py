"""The default set-up, one process on SQLite: killed, out of disk, and kept busy for long."""

import errno
import http.client
import json
import resource
import socket
import subprocess
import uuid
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from tests.faults.invariants import check_passes, check_writes, take_up_everything
from tests.faults.traffic import Traffic
from tests.support.api import Refused, refusal
from tests.support.team import Team
from tests.support.waiting import until

MEGABYTE = 2**20


@pytest.fixture
def setup():
    return "embedded"


def test_a_server_killed_under_writes_loses_nothing_that_it_acknowledged(deploy, size):
    deployment = deploy(HARDWON_PASS_LEASE_SECONDS="3").start()
    team = Team(deployment)
    traffic = Traffic(team, [team.project, team.new_project("web")], [deployment.url])
    with traffic.listening():
        with traffic.writing(10, pause=0.05):
            for _ in range(kills := size(2, 10)):
                written = len(traffic.versions)
                until(lambda: len(traffic.versions) > written + 100, what="writes to go on")  # noqa: B023
                traffic.urls.clear()
                deployment.server.kill()
                traffic.urls.append(deployment.start_server().url)
        team.owner.url = deployment.url
        take_up_everything(team)
        notified = [id for (id,) in deployment.sql("SELECT pass_id FROM notification ORDER BY seq")]
        until(lambda: len(traffic.heard) >= len(notified), what="the subscriber to catch up")
    print(f"\n{kills} kills, {len(traffic.versions)} versions, {len(notified)} passes, {dict(traffic.failures)}")
    check_writes(deployment.sql, traffic.versions)
    check_passes(deployment.sql, traffic.ended)
    assert traffic.heard == notified
    assert set(traffic.failures) <= {"no answer", "VERSION_CONFLICT"}
    assert deployment.sql("PRAGMA integrity_check") == [("ok",)]


@pytest.fixture
def small_disk(deploy):
    """A running deployment, and a block within which its disk has next to no room."""
    deployment = deploy(HARDWON_PASS_LEASE_SECONDS="3")
    (folder := deployment.data_dir).mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    mounted = False
    with suppress(FileNotFoundError):
        mounted = subprocess.run(mount, capture_output=True).returncode == 0
    print(f"\nThe disk is {'a tmpfs' if mounted else 'a limit on the size of files, since mounting is not allowed'}")

    @contextmanager
    def filled():
        with (folder / "ballast").open("wb", buffering=0) as ballast:
            with pytest.raises(OSError, check=lambda error: error.errno == errno.ENOSPC):
                ballast.writelines([bytes(MEGABYTE)] * 34)
            ballast.truncate(ballast.tell() - MEGABYTE // 2)
        yield
        (folder / "ballast").unlink()

    @contextmanager
    def limited():
        server, largest = psutil.Process(deployment.server.process.pid), max(map(size_of, folder.glob("*.sqlite3*")))
        server.rlimit(resource.RLIMIT_FSIZE, (largest + MEGABYTE // 2, resource.RLIM_INFINITY))
        yield
        server.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))

    try:
        yield deployment.start(), filled if mounted else limited
    finally:
        deployment.stop()
        if mounted:
            subprocess.run(["umount", folder], check=True)


def size_of(path):
    return path.stat().st_size


def test_a_full_disk_is_named_loses_nothing_and_needs_no_restart(small_disk):
    deployment, disk_full = small_disk
    team, acknowledged = Team(deployment), []
    tasks, assistant = [team.task(), team.task()], team.assistant

    def write(words=1500):
        entry = team.write(body=f"Wombat {uuid.uuid4().hex} " + "and so on " * words)
        acknowledged.append((entry["id"], entry["version"], entry["body"]))

    with disk_full():
        write()
        team.end(tasks[0])
        for words in (1500, 1):
            refused = refusal(lambda: [write(words) for _ in range(500)])  # noqa: B023
            assert (refused.code, "disk is full" in refused.message) == ("UNAVAILABLE", True)
        with suppress(Refused):
            team.end(tasks[1])
        upload = team.platform.upload(tasks[1], b"".join(b"User: word %d\n" % n for n in range(100_000)))
        assert (upload.status_code, "disk is full" in upload.text) == (503, True)
        assert team.owner.query("entries", "totalCount")["totalCount"] == len(acknowledged)
        assert assistant.query("search", "entry { id }", query="wombat")
        assert assistant.query("briefing", "listed")["listed"]

    write()
    team.end(tasks[1])
    take_up_everything(team)
    check_writes(deployment.sql, acknowledged)
    check_passes(deployment.sql, [task["id"] for task in tasks])
    assert deployment.sql("SELECT count(*) FROM entry") == [(len(acknowledged),)]
    assert deployment.sql("PRAGMA integrity_check") == [("ok",)]
    assert "Traceback" not in deployment.log


def ask_all(url, requests):
    """Down one connection without waiting in between, which is many times quicker on a busy machine."""
    address, messages = httpx.URL(url), []
    for headers, query, variables in requests:
        body = json.dumps({"query": query, "variables": variables})
        headers = headers | {"Host": address.host, "Content-Type": "application/json", "Content-Length": len(body)}
        lines = ["POST /graphql HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", body]
        messages.append("\r\n".join(lines).encode())
    with (
        socket.create_connection((address.host, address.port), 120) as connection,
        connection.makefile("rb") as answers,
    ):
        connection.sendall(b"".join(messages))
        for _ in requests:
            assert b" 200 " in answers.readline()
            assert b'"errors"' not in answers.read(int(http.client.parse_headers(answers)["content-length"]))


def mixed_requests(team, entry):
    """What can differ from one request to the next does."""
    word, person, agent = uuid.uuid4().hex, team.owner.headers, team.assistant.headers
    return [
        (person, "query($id: ID!) { entry(id: $id) { title body } }", {"id": entry["id"]}),
        (person, "query($id: ID!) { entry(id: $id) { version } }", {"id": word}),
        (agent, "query($q: String!) { search(query: $q, first: 1) { score } }", {"q": f"wombat {word}"}),
        (agent, "query($p: [String!]) { recall(situation: {paths: $p}) { id } }", {"p": [f"src/{word}"]}),
        ({"Authorization": f"Bearer {word}"}, "{ __typename }", {}),
    ]


def test_memory_stays_flat_over_many_requests_and_passes(deploy, model, size):
    deployment = deploy(**model.environment).start()
    team, server = Team(deployment), psutil.Process(deployment.server.process.pid)
    entries, tenth, samples = [team.write(f"Wombat {number}") for number in range(20)], size(2, 100), []
    projects, rounds = [team.new_project(f"project-{number}") for number in range(size(2, 10))], tenth * 10
    for _ in range(10):
        for _ in range(tenth // len(projects)):
            with team.owner.subscribe() as receive:
                for number, project in enumerate(projects):
                    team.end(team.worked_task(f"No, retries need {uuid.uuid4().hex}.", project))
                    entries[number] = team.owner.update(entries[number], body=f"Wombat {uuid.uuid4().hex}.")
                    ask_all(deployment.url, [each for entry in entries for each in mixed_requests(team, entry)])
                assert {receive(120)["pass"]["state"] for _ in projects} == {"SUCCEEDED"}
            model.reset()
        samples.append(server.memory_info().rss / MEGABYTE)
        print(f"{samples[-1]:.1f} MB", end=", ", flush=True)

    print(f"after each tenth of {rounds * 100:,} requests and {rounds:,} passes")
    # The first half fills the caches, all of which are bounded.
    assert samples[-1] - samples[4] < 5
