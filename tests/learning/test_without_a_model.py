"""A pass without a model offers what it can't judge."""

from tests.support.team import scope
from tests.support.transcripts import agent, lines, person


def test_the_tasks_entries_and_peoples_corrections_are_offered_as_proposals(team):
    task = team.task(text="Never mind the rest; you must only add paging.")
    team.run(task).create("An agent's finding")
    team.write("A person's note", scope=scope("TASK", task))
    said = ["Add paging.", "Thanks, looks good", "No, never use offsets here.", "Никогда не правь миграции."]
    log = "$ make\n" + "src/a.c:10:5: error: cannot find x_1, must declare it\n" * 4
    team.add(task, lines(person("Hello"), person(log), person("Should it not page?")), "TRANSCRIPT")
    team.add(task, lines(*([person(text), agent("I must never guess.")] for text in said)), "TRANSCRIPT")
    card = team.finish(task, "REJECTED", "We page by cursor.")
    proposals = {each["title"]: each for each in team.proposals()}
    assert (card["state"], card["model"], team.owner.entries()) == ("SUCCEEDED", None, [])
    assert set(proposals) == {"An agent's finding", "A person's note", *said[2:], "We page by cursor."}
    assert proposals[said[2]]["evidence"] == [{"quote": said[2], "speaker": "PERSON"}]


def test_a_correction_that_opens_a_sessions_later_part_is_not_taken_for_its_request(team):
    task, start = team.task(), [person("Don't break the API."), agent("Done.")]
    team.add(task, lines(*start), "TRANSCRIPT")
    team.add(task, lines(*start, person("Don't use offsets here."), agent("Changed.")), "TRANSCRIPT")
    team.finish(task)
    assert [each["title"] for each in team.proposals()] == ["Don't use offsets here."]


def test_at_most_five_corrections_are_offered_and_the_reason_for_a_stop_is_among_them(team):
    task = team.task()
    for subject in ("tabs", "globals", "sleeps", "mocks", "floats", "regexes", "threads"):
        team.add(task, f"Don't use {subject}.")
    team.finish(task, "STOPPED", "The vendor is retiring this service.")
    bodies = [each["body"] for each in team.proposals()]
    assert len(bodies) == 5
    assert "The vendor is retiring this service." in bodies


def test_a_dismissed_correction_is_not_offered_again(team):
    for _ in range(2):
        task = team.task()
        team.add(task, "Don't use tabs.")
        team.finish(task)
        for proposal in team.proposals(state="WAITING"):
            team.owner.mutate("proposalDismiss", id=proposal["id"])
    assert len(team.proposals(state="DISMISSED")) == 1
