"""Short ways to search, brief and recall, and to fill a project."""

import json

from tests.support.samples import SAMPLES
from tests.support.waiting import until

DEFAULT_MODEL = {"HARDWON_EMBEDDING_MODEL": "Xenova/all-MiniLM-L6-v2"}


def in_project(team, **more):
    return {"projectId": team.project["id"], **more}


def titles(hits):
    return [hit["entry"]["title"] for hit in hits]


def found(api, query, **arguments):
    return titles(api.query("search", "entry { title }", query=query, **arguments))


def recalled(api, context=None, **situation):
    return [entry["title"] for entry in api.query("recall", "title", situation=situation, context=context)]


def status(api):
    return api.query("status", "embeddingModel embeddingBacklog embeddingProblem")


def embedded(api, seconds=90):
    until(lambda: status(api)["embeddingBacklog"] == 0, seconds, "every entry to have a vector")


def fill(team, entries):
    """Imports facts into the project, and returns the ids of those that were taken."""
    inputs = [team.draft(**entry) for entry in entries]
    mutation = "mutation($all: [EntryCreateInput!]!) { entriesImport(entries: $all) { entries { id name } } }"
    parts = (inputs[start : start + 500] for start in range(0, len(inputs), 500))
    return {
        each["name"]: each["id"]
        for part in parts
        for each in team.owner.execute(mutation, all=part)["entriesImport"]["entries"]
    }


def search_set(team, name):
    """Fills the project from a sample set. Returns its queries, and the entries' ids by their names."""
    data = json.loads((SAMPLES / "search" / f"{name}.json").read_text())
    names = {entry["id"]: f"n{number}" for number, entry in enumerate(data["entries"])}
    entries = [
        {
            "name": names[each["id"]],
            "title": each["title"][:120],
            "body": each["body"][:20_000].strip() or each["title"],
        }
        for each in data["entries"]
    ]
    ids = fill(team, entries)
    embedded(team.owner, 600)
    queries = [
        {
            "text": each["text"],
            "relevant": {names[id] for id in each["relevant"]},
            "exclude": names.get(each.get("exclude")),
        }
        for each in data["queries"]
    ]
    return queries, ids


def mean_reciprocal_rank(api, queries):
    total = 0
    for query in queries:
        hits = api.query("search", "entry { name }", query=query["text"], first=11)
        names = [hit["entry"]["name"] for hit in hits if hit["entry"]["name"] != query["exclude"]][:10]
        total += next((1 / place for place, name in enumerate(names, 1) if name in query["relevant"]), 0)
    return total / len(queries)


def prompt_recall(team, queries, ids):
    """The share of prompts that recall their answer, and the share that recall nothing while it is archived."""

    def names(query):
        return {each["name"] for each in team.assistant.query("recall", "name", situation={"prompt": query["text"]})}

    entries = {name: {"id": id, "version": 1} for name, id in ids.items()}
    right = silent = 0
    for query in queries:
        right += bool(names(query) & query["relevant"])
        away = [team.owner.change("entryArchive", entries[name], reason="An answer.") for name in query["relevant"]]
        silent += not names(query)
        entries |= {entry["name"]: team.owner.change("entryRestore", entry) for entry in away}
    return right / len(queries), silent / len(queries)
