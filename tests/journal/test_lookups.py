"""One audit event by its id, and the stages that the log can be filtered by."""


def test_an_event_and_its_stage_are_found_only_by_those_who_can_open_its_project(team):
    closed = team.new_project("closed", restricted=True)
    team.run(stage="review").create()
    entry = team.run(stage="deploy", project=closed).create()
    (event,) = team.owner.nodes("auditEvents", "id", filter={"entryId": entry["id"]})

    assert team.owner.query("auditEvent", "stage", id=event["id"]) == {"stage": "deploy"}
    assert team.reader.query("auditEvent", "stage", id=event["id"]) is None
    assert team.owner.execute("{ auditStages }")["auditStages"] == ["deploy", "review"]
    assert team.reader.execute("{ auditStages }")["auditStages"] == ["review"]
