"""The cost of one task's pass in bases of different sizes and kinds."""

from tests.support import plans
from tests.support.retrieval import embedded, fill

KINDS = {
    "people": "People's, just imported",
    "settled": "The AI's, examined before",
    "backlog": "The AI's, all new at once",
}
SAID = [
    "The file cache must not be shared between test workers, because its lock is not process safe.",
    "The import of the date parser fails unless the time zone database is installed in the image.",
]


def tokens_for_one_task(team, model, entries, kind):
    fill(team, entries)
    sql, project = team.deployment.sql, team.project["id"]
    if kind != "people":
        authorship = "author = 'AI', author_id = NULL, stage = 'develop', source_project_id = $1"
        sql(f"UPDATE entry SET {authorship} WHERE scope_id = $1", project)
    if kind == "settled":
        columns = "id, version, digest, doubt, checks, due"
        sql(
            f"INSERT INTO examination ({columns}) SELECT id, 1, '', '', '[]', false FROM entry WHERE scope_id = $1",
            project,
        )
    embedded(team.owner, 1800)
    task = team.task()
    for text in SAID:
        team.add(task, text, "CLARIFICATION", speaker="PERSON")
    model.reset()
    model.answer(plans.plan(*(plans.lesson(text.partition(",")[0], text, text) for text in SAID)))
    card = team.finish(task)
    assert (card["state"], len(card["changes"])) == ("SUCCEEDED", 2), card
    return card["cost"]["inputTokens"] + card["cost"]["outputTokens"], card["cost"]["seconds"]
