def test_a_task_ends_in_one_notification(team):
    task = team.task()
    entry = team.run(task).create()
    team.write()
    team.add(task, "No, use pnpm.")
    assert team.owner.upload(task, b"hello there").json()["stored"]
    with team.platform.subscribe() as receive:
        card = team.finish(task)
        assert receive()["pass"] == {"id": card["id"], "state": "SUCCEEDED"}
    assert team.reader.entry(entry)["archiveReason"] == "task completed"
