"""Times mean the same whatever the server's own time zone."""

from datetime import UTC, datetime

from tests.support.team import Team


def test_a_server_in_utc_plus_8_gives_true_times_with_offsets_and_filters_by_the_callers_day(deploy):
    team, began = Team(deploy(TZ="CST-8").start()), datetime.now(UTC)
    entry = team.write()
    team.finish(team.task())
    timed = [
        *team.owner.nodes("entries", "createdAt updatedAt"),
        *team.owner.nodes("tasks", "createdAt endedAt"),
        *team.owner.nodes("passes", "createdAt startedAt finishedAt", projectId=team.project["id"]),
        *team.owner.nodes("auditEvents", "at", filter={"entryId": entry["id"]}),
    ]
    # A time without an offset can't be compared with these.
    assert [began <= datetime.fromisoformat(at) <= datetime.now(UTC) for each in timed for at in each.values()] == [
        True
    ] * 8

    late = datetime(2021, 3, 9, 23, 30, tzinfo=UTC)
    team.deployment.sql("UPDATE entry SET updated_at = $1", late)
    team.deployment.sql("UPDATE audit_event SET created_at = $1 WHERE entry_id = $2", late, entry["id"])
    assert datetime.fromisoformat(team.owner.entry(entry)["updatedAt"]) == late
    for offset, on_the_tenth in (("+08:00", 1), ("+00:00", 0)):
        day = {"since": f"2021-03-10T00:00:00{offset}", "until": f"2021-03-11T00:00:00{offset}"}
        assert len(team.owner.entries(changedSince=day["since"])) == on_the_tenth
        assert len(team.owner.nodes("auditEvents", "id", filter=day)) == on_the_tenth
