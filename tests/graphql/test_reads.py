"""Whichever field hands an agent an entry's text, the read is recorded; and not for ever."""

from datetime import UTC, datetime, timedelta

from tests.support.team import Team
from tests.support.waiting import until


def read_by(team, entry):
    readers = team.owner.query("entry", "readers { stage via }", id=entry["id"])["readers"]
    return {each["stage"] for each in readers if each["via"] == "READ"}


def test_a_field_that_gives_an_agent_the_body_records_a_read_and_a_title_alone_doesnt(team):
    entry = team.write("Wombats", body="They dig. " * 200, upfront=True)
    flag = f'entryFlag(id: "{entry["id"]}", expectedVersion: 9, reason: "Old")'
    queries = {
        "entry": f'{{ entry(id: "{entry["id"]}") {{ ...text }} }}',
        "entries": "{ entries { nodes { ... on Entry { ...text } } } }",
        "search": '{ search(query: "wombats") { entry { ...text } } }',
        "overflow": "{ briefing(maxCharacters: 1500) { upfrontOverflow { ...text } } }",
        "conflict": f"mutation {{ {flag} {{ userErrors {{ entries {{ ...text }} }} }} }}",
    }
    for stage, query in queries.items():
        team.run(stage="titles").execute(query + " fragment text on Entry { body: title }")
        assert "They dig." in str(team.run(stage=stage).execute(query + " fragment text on Entry { words: body }"))

    until(lambda: "conflict" in read_by(team, entry))
    assert read_by(team, entry) == set(queries)


def test_a_reader_is_forgotten_after_90_days(deploy):
    deployment = deploy()
    deployment.start_server()
    team = Team(deployment)
    entry = team.write()
    for stage in ("old", "recent"):
        team.run(stage=stage).entry(entry)
    until(lambda: len(read_by(team, entry)) == 2)
    for stage, days in (("old", 91), ("recent", 89)):
        then = datetime.now(UTC) - timedelta(days=days)
        deployment.sql("UPDATE entry_read SET last_read_at = $1 WHERE stage = $2", then, stage)

    # A worker prunes when it starts, and every hour.
    deployment.start_worker() if deployment.redis else deployment.start_server()
    until(lambda: read_by(team, entry) == {"recent"})
