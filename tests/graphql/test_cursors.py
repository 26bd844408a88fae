"""A cursor says where a page ends, and nothing of what happened around it."""

from tests.support.api import refusal
from tests.support.team import Team


def end_cursor(api, **arguments):
    return api.query("entries", "pageInfo { endCursor }", first=1, **arguments)["pageInfo"]["endCursor"]


def test_a_cursor_is_no_counter_and_only_its_own_organisation_takes_it(team):
    other = Team(team.deployment)
    older, _ = team.write(), team.write()
    other.write(), other.write()
    cursor = end_cursor(team.reader)

    # Both organisations have done the same, so their counters are equal.
    assert end_cursor(other.owner) != cursor == end_cursor(team.owner)
    assert team.reader.query("entries", "nodes { id }", after=cursor)["nodes"] == [{"id": older["id"]}]
    assert refusal(end_cursor, other.owner, after=cursor).code == "INVALID"
    for guess in ("5", "12", cursor[:-2], cursor[::-1], "", "\ud800"):
        assert refusal(end_cursor, team.reader, after=guess).code == "INVALID"


def test_a_cursor_holds_after_a_restore_under_another_secret_key(deploy):
    team = Team(deploy().start())
    older, _ = team.write(), team.write()
    cursor, backup = end_cursor(team.owner), team.deployment.folder / "backup.gz"
    team.deployment.cli("backup", backup).check_returncode()

    restored = deploy(HARDWON_SECRET_KEY="k" * 32)
    restored.cli("restore", backup).check_returncode()
    restored.start_server()
    team.owner.url = restored.url
    assert team.owner.query("entries", "nodes { id }", after=cursor)["nodes"] == [{"id": older["id"]}]
