"""Probes, metrics and the log."""

import json
from contextlib import closing

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.deployment import Deployment
from tests.support.services import Postgres
from tests.support.team import SECRET, Team
from tests.support.waiting import until

SCRAPER = "scraper-" + "0123456789"
WATCHED = {"HARDWON_METRICS_TOKEN": SCRAPER, "HARDWON_LOG_FORMAT": "json", "HARDWON_LOG_REQUESTS": "true"}


@pytest.fixture
def watched(shared, setup):
    return Team(shared(setup, **WATCHED))


def scrape(team):
    answer = team.api(SCRAPER).request("GET", "/metrics")
    answer.raise_for_status()
    families = text_string_to_metric_families(answer.text)
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


def logged(team, id):
    lines = (json.loads(line) for line in team.deployment.server.log.splitlines() if line.startswith("{"))
    return [line for line in lines if line.get("request_id") == id]


def test_metrics_are_off_by_default_and_then_need_their_own_token(team, watched):
    assert team.owner.request("GET", "/metrics").status_code == 404
    for caller in (watched.api(None), watched.owner):
        assert caller.request("GET", "/metrics").status_code == 401


def test_metrics_count_requests_and_passes_and_name_no_tenant(watched):
    before = scrape(watched)
    watched.write()
    watched.finish(watched.task())
    watched.owner.request("GET", f"/{watched.key}/anything?q={watched.key}")
    after = scrape(watched)
    grown = {key: value - before.get(key, 0) for key, value in after.items()}
    assert grown["hardwon_entries", "active"] == grown["hardwon_passes_total", "succeeded"] == 1
    assert grown["hardwon_request_seconds_count", "graphql", "200"] >= 4
    assert after["hardwon_up", "worker"] == after["hardwon_up", "database"] == 1
    assert watched.key not in str(after)


@pytest.mark.parametrize("setup", ["embedded"])
def test_a_request_is_logged_under_its_id_without_what_the_caller_sent(watched):
    def id_for(given):
        return watched.owner.request("GET", "/api/x?q=private", {"X-Request-Id": given}).headers["x-request-id"]

    assert id_for("from-the-proxy-1") == "from-the-proxy-1"
    (line,) = logged(watched, "from-the-proxy-1")
    assert line.items() >= {"level": "info", "method": "GET", "door": "api", "client": "127.0.0.1"}.items()
    assert logged(watched, id_for('"} not an id'))
    id_for(SECRET)
    assert not any(text in watched.deployment.log for text in (SECRET, "private", "not an id", watched.owner.token))


def test_the_server_is_ready_without_redis_and_not_without_its_database(tmp_path):
    with closing(Postgres()) as postgres, closing(Deployment(tmp_path, postgres, **WATCHED)) as deployment:
        team = Team(deployment.start())

        def ready():
            answer = team.api(None).request("GET", "/readyz")
            return answer.status_code, answer.json()["status"]

        assert ready() == (200, "ok")
        deployment.redis.stop()
        assert ready() == (200, "degraded")
        postgres.stop()
        assert ready() == (503, "unavailable")
        assert team.api(None).request("GET", "/healthz").status_code == 200
        failed = team.owner.post("{ viewer { permissions } }")
        assert "Storage is unavailable" in logged(team, failed.headers["x-request-id"])[0]["message"]
        figures = scrape(team)
        assert (figures["hardwon_up", "database"], figures["hardwon_up", "redis"]) == (0, 0)
        assert figures["hardwon_log_messages_total", "error"] > 0

        postgres.start()
        deployment.redis.start()
        until(lambda: ready() == (200, "ok"))
