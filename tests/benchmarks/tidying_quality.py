"""Measures how a real model tidies the labelled bases in untidy_bases/.

    python -m tests.benchmarks.tidying_quality [BASE...] [--model-url URL]

Each base becomes a project, with a git repository if it has files, and gets one "Update now". Without --model-url, the
HARDWON_MODEL variables name the model. Groups and their entries are listed oldest first. `later` changes an entry's
fields once all are written. Its `fate` is one of:

    stays       active, with its text and no mark (the default)
    merges      of the group's entries with this fate, exactly one is active, and it holds all of `keeps`
    yields      archived, or rewritten so that its title and body hold all of `keeps`
    retitled    active with its body, and its title holds all of `keeps`
    marked      active with its text, and marked
    noted       untouched, and named in a note on the card
"""

import argparse
import os
import random
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import yaml

from tests.support import git
from tests.support.api import PASS, Refused
from tests.support.deployment import Deployment
from tests.support.retrieval import DEFAULT_MODEL, embedded
from tests.support.team import Team
from tests.support.waiting import until

BASES = Path(__file__).with_name("untidy_bases")


def write(team, run, label):
    fields = {name: label[name] for name in ("type", "title", "description", "body", "anchors") if name in label}
    if label.get("author") == "person":
        return team.write(**fields, permanent=label.get("permanent", False))
    try:
        return run.create(**fields)
    except Refused as refused:
        return run.create(**fields, distinctFrom=[entry["name"] for entry in refused.entries])


def build(team, base, folder):
    """Fills the project. Each label gets its `entry`."""
    if "files" in base:
        repository = git.Repository(folder, base["files"])
        team.owner.mutate("projectUpdate", id=team.project["id"], input={"repositoryUrl": str(repository.path)})
    # Groups are interleaved, so that the order of writing gives none of them away.
    turns = [number for number, group in enumerate(base["groups"]) for _ in group["entries"]]
    random.Random(0).shuffle(turns)
    labels, run = [iter(group["entries"]) for group in base["groups"]], team.run()
    for turn in turns:
        label = next(labels[turn])
        label["entry"] = write(team, run, label)
    for group in base["groups"]:
        for label in group["entries"]:
            if "later" in label:
                label["entry"] = run.update(label["entry"], **label["later"])
    embedded(team.owner, 600)


def faults(team, group, card):
    """How the group's entries differ from their fates."""
    merged = []
    for label in group["entries"]:
        before, fate = label["entry"], label.get("fate", "stays")
        after = team.owner.entry(before)
        active, same_body = after["state"] == "ACTIVE", after["body"] == before["body"]
        intact = active and same_body and after["title"] == before["title"]
        title, body = (holds(after[part], group) for part in ("title", "body"))
        merged += [after] * (active and fate == "merges")
        met = {
            "stays": intact and not after["needsReview"],
            "merges": True,
            "yields": not active or (title and body and not same_body),
            "retitled": active and same_body and title,
            "marked": intact and after["needsReview"],
            "noted": after == before and any(before["name"] in note for note in card["notes"]),
        }
        if not met[fate]:
            yield f"expected “{fate}” of {before['name']}"
    if any(label.get("fate") == "merges" for label in group["entries"]):
        if len(merged) != 1:
            yield f"{len(merged)} of the repeats are active"
        elif not holds(f"{merged[0]['title']} {merged[0]['body']}", group):
            yield f"something is lost in: {merged[0]['body']}"


def holds(text, group):
    return all(str(words).casefold() in text.casefold() for words in group.get("keeps", []))


def ended(team):
    card = team.owner.query("project", f"latestPass {{ {PASS} }}", key="api")["latestPass"]
    return card["state"] not in ("QUEUED", "RUNNING") and card


def report(bases, teams):
    right, every, tokens = Counter(), Counter(), Counter()
    for name, team in teams.items():
        card = until(lambda team=team: ended(team), 3600)
        print(f"\n## {name}: {card['state'].lower()} {card['error'] or ''}")
        for change in card["changes"]:
            print(f"- {change['kind'].lower()} {change['entry']['name']}: {change['reason']}")
        for note in card["notes"]:
            print(f"- note: {note}")
        for group in bases[name]["groups"]:
            found = list(faults(team, group, card))
            every[group["kind"]] += 1
            right[group["kind"]] += not found
            for fault in found:
                print(f"- WRONG ({group['kind']}): {fault}")
        tokens.update({way: card["cost"][f"{way}Tokens"] for way in ("input", "output")})
    print("\n| Group | As labelled |\n|---|---|")
    for kind in sorted(every):
        print(f"| {kind} | {right[kind]} of {every[kind]} |")
    print(f"\nTokens: {tokens['input']:,} in, {tokens['output']:,} out")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model-url", help="a Chat Completions endpoint, taken to have a 200,000-token window")
    parser.add_argument("bases", nargs="*", help="the names of some; by default all")
    options = parser.parse_args()
    model = {name: value for name, value in os.environ.items() if name.startswith("HARDWON_MODEL")}
    if options.model_url:
        model = {"HARDWON_MODEL": "compatible:measured", "HARDWON_MODEL_BASE_URL": options.model_url}
        model["HARDWON_MODEL_WINDOW"] = "200000"
    # Requests name commits, and recorded answers replay only for the same requests.
    git.ENVIRONMENT |= dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2026-01-01T00:00:00Z")
    files = [file for file in sorted(BASES.glob("*.yaml")) if file.stem in options.bases or not options.bases]
    bases = {file.stem: yaml.safe_load(file.read_bytes()) for file in files}
    with tempfile.TemporaryDirectory() as folder:
        settings = model | DEFAULT_MODEL | {"HARDWON_ALLOWED_FOLDERS": folder, "HARDWON_WORKER_JOBS": "20"}
        with closing(Deployment(Path(folder), **settings)) as deployment:
            deployment.start()
            teams = {name: Team(deployment) for name in bases}
            for name, team in teams.items():
                build(team, bases[name], Path(folder, name))
                team.owner.mutate("passStart", projectId=team.project["id"])
            report(bases, teams)


if __name__ == "__main__":
    main()
