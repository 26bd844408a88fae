"""A run's writes, under the one policy."""

import pytest

from tests.support.api import refusal
from tests.support.embeddings import ScriptedEmbeddings
from tests.support.mcp_clients import YES, connect, finding
from tests.support.retrieval import embedded
from tests.support.team import SECRET, Team, scope


async def test_a_run_writes_updates_marks_and_archives(team, route):
    task = team.task()
    async with connect(team.run(task, "review"), route, YES) as agent:
        written = finding(name="flaky", type="pitfall", triggerPaths=["ci/**"], triggerErrors=["ETIMEDOUT"])
        assert await agent.call("write", **written) == "Written: flaky (scope: task, version 1)."
        await agent.call("write", name="flaky", expectedVersion=1, body="Retry once.", triggerErrors=["ECONNRESET"])
        await agent.call("flag", name="flaky", expectedVersion=2, reason="It passed ten times")
        (entry,) = team.owner.entries()
        await agent.call("archive", name="flaky", expectedVersion=3, reason="Fixed upstream")
    assert agent.forms == []
    assert (entry["type"], entry["title"], entry["body"]) == ("PITFALL", written["title"], "Retry once.")
    assert entry["triggers"] == {"paths": ["ci/**"], "errors": ["ECONNRESET"]}
    assert (entry["author"]["kind"], entry["author"]["stage"]) == ("AI", "review")
    assert (entry["scope"], entry["reviewReason"]) == (scope("TASK", task), "It passed ten times")
    assert team.owner.entry(entry)["archiveReason"] == "Fixed upstream"


async def test_a_run_without_a_task_writes_to_the_project(team):
    async with connect(team.run()) as agent:
        assert "scope: project" in await agent.call("write", **finding())
        assert (await agent.refusal("write", **finding(scope="task"))).code == "SCOPE_FORBIDDEN"


def as_input(arguments):
    graphql = {name: value.upper() if name == "type" else value for name, value in arguments.items()}
    return graphql | ({"scope": scope(arguments["scope"].upper())} if "scope" in arguments else {})


@pytest.mark.parametrize("setup", ["embedded", "postgres"])
async def test_the_policy_gives_the_same_refusal_as_through_graphql_and_audits_it(team):
    run = team.run(team.task())
    own, persons, permanent = run.create(), team.write(), team.write(permanent=True)
    organisations = team.write(scope=scope("ORGANISATION"))
    rejected = team.owner.change("entryArchive", run.create(), reason="Never true")
    stale = run.create()
    run.update(stale, body="Since changed.")

    def create(**fields):
        arguments = finding(**fields)
        return "write", arguments, lambda: run.mutate("entryCreate", input=as_input(arguments))

    def update(entry, **changes):
        arguments = {"name": entry["name"], "expectedVersion": entry["version"], **changes}
        return "write", arguments, lambda: run.update(entry, **as_input(changes))

    def mark(verb, entry, reason="It differs"):
        arguments = {"name": entry["name"], "expectedVersion": entry["version"], "reason": reason}
        return verb, arguments, lambda: run.change(f"entry{verb.title()}", entry, reason=reason)

    cases = [
        ("SECRET_DETECTED", create(type="rule", title=SECRET)),
        ("SECRET_DETECTED", update(persons, body=SECRET)),
        ("SECRET_DETECTED", mark("archive", own, SECRET)),
        ("SCOPE_FORBIDDEN", create(scope="organisation")),
        ("SCOPE_FORBIDDEN", create(scope="space")),
        ("SCOPE_FORBIDDEN", mark("flag", organisations)),
        ("ENTRY_PERMANENT", update(permanent, body="Other.")),
        ("ENTRY_PERMANENT", mark("flag", permanent)),
        ("ENTRY_OWNED_BY_PERSON", update(persons, body="Other.")),
        ("ENTRY_OWNED_BY_PERSON", mark("archive", persons)),
        ("RULE_NEEDS_PERSON", create(type="rule")),
        ("RULE_NEEDS_PERSON", update(own, type="rule")),
        ("FLAG_NEEDS_PERSON", create(upfront=True)),
        ("FLAG_NEEDS_PERSON", update(own, permanent=True)),
        ("VERSION_CONFLICT", update(stale, body="Other.")),
        ("REJECTED_BEFORE", create(body=rejected["body"])),
        ("DUPLICATE", create(name=own["name"])),
        ("DUPLICATE", create(title=persons["title"].upper(), body=persons["body"])),
        ("LIMIT_EXCEEDED", create(title="t" * 121)),
    ]

    async def compare(code, verb, arguments, through_graphql):
        ours, theirs = await agent.refusal(verb, **arguments), refusal(through_graphql)
        assert (ours.code, theirs.code) == (code, code)
        assert ours.message.startswith(theirs.message)
        for entry in theirs.entries:
            assert f'Version: {entry["version"]}.\n<hardwon-entry name="{entry["name"]}"' in ours.message
        assert team.owner.query("auditEvents", "nodes { code }", first=2)["nodes"] == [{"code": code}] * 2

    async with connect(run) as agent:
        for code, case in cases:
            await compare(code, *case)
        moved = await agent.refusal("write", name=own["name"], expectedVersion=1, scope="project", body="Other.")
        assert moved.code == refusal(run.change, "entryMove", own, to=team.in_project).code == "FORBIDDEN"
        team.update_organisation(aiWritesEnabled=False)
        for case in (create(title=SECRET), update(own, body="Other."), mark("flag", own), mark("archive", own)):
            await compare("AI_WRITES_DISABLED", *case)
    assert team.owner.entry(own) == own
    assert SECRET not in team.deployment.stored()


async def test_a_similar_entry_is_shown_and_naming_it_in_distinct_from_lets_the_write_through(deploy):
    with ScriptedEmbeddings() as embeddings:
        team = Team(deploy(**embeddings.environment).start())
        title, body = "The staging database listens on a port of its own", "Connect through the tunnel on port"
        team.write(title, name="port", description=title, body=f"{body} 5433.")
        embedded(team.owner)
        earlier = ["port"]
        for api, name in ((team.assistant, "replica-port"), (team.run(), "backup-port")):
            close = finding(name=name, title=title, description=title, body=f"{body} {name}.")
            async with connect(api, reply=YES) as agent:
                refused = await agent.refusal("write", **close)
                assert (refused.code, agent.forms) == ("SIMILAR_EXISTS", [])
                assert "5433" in refused.message
                assert "Written" in await agent.call("write", **close, distinctFrom=earlier)
            earlier.append(name)
