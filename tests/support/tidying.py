"""Builds a base for consolidation, and plans for it that name entries by title rather than by number."""

import json

ANCHORS = "anchors { path snippet commit state currentPath line verifiedAt foundByPass }"


def ai_entries(team, *texts, **fields):
    """Project entries by a run. Each text is a title, or a title and a body."""
    made = []
    for number, text in enumerate(texts):
        if number % 50 == 0:
            run = team.run()
        title, body = (text, f"{text}.") if isinstance(text, str) else text
        made.append(run.create(title, description=title, body=body, **fields))
    return made


def shown(request):
    return [json.loads(line) for line in request.prompt.splitlines() if line.startswith('{"n":')]


def plan(**steps):
    """An answer in which each entry stands for its number in the request."""

    def answer(request):
        numbers = {entry["title"]: entry["n"] for entry in shown(request)}

        def numbered(value):
            if isinstance(value, list):
                return [numbered(each) for each in value]
            if isinstance(value, dict):
                return numbers.get(value["title"], 0) if "id" in value else {k: numbered(v) for k, v in value.items()}
            return value

        return numbered(steps)

    return answer


def anchors(team, entry):
    return team.owner.query("entry", ANCHORS, id=entry["id"])["anchors"]


def active_titles(team):
    return {entry["title"] for entry in team.owner.entries(projectId=team.project["id"])}


def noted(card, words):
    return [note for note in card["notes"] if words in note]
