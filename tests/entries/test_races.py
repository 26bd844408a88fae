"""Many callers at once, through two server processes on one database."""

import asyncio
from collections import Counter

import pytest

from tests.support.api import Api, Refused
from tests.support.team import Team


@pytest.fixture
def pair(deploy):
    deployment = deploy().start()
    team = Team(deployment)
    return team, [team.owner, Api(deployment.start_server().url, team.owner.token)]


async def race(count, call):
    results = await asyncio.gather(*(asyncio.to_thread(call, n) for n in range(count)), return_exceptions=True)
    refused = [result for result in results if isinstance(result, Refused)]
    (winner,) = (result for result in results if not isinstance(result, Refused))
    return winner, refused


async def test_one_of_many_creates_and_one_of_many_edits_wins(pair):
    team, servers = pair
    entry, refused = await race(20, lambda n: servers[n % 2].create("Same", body="Same.", scope=team.in_project))
    assert Counter(each.code for each in refused) == {"DUPLICATE": 19}
    assert team.owner.entries() == [entry]

    edited, refused = await race(200, lambda n: servers[n % 2].update(entry, body=f"Edit {n}."))
    current = [{"id": entry["id"], "name": "same", "version": 2}]
    assert [(each.code, each.entries) for each in refused] == [("VERSION_CONFLICT", current)] * 199
    assert team.owner.entries() == [edited]
