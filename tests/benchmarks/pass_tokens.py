"""Tokens and seconds of one task's pass as the base grows, with the default embedding model and a repository.

python -m tests.benchmarks.pass_tokens [--keywords] [--sizes 100 10000]

The model is scripted, so this measures what Hardwon sends: a quarter of each request's characters.
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from tests.benchmarks.short_entries import entry
from tests.support.bases import KINDS, tokens_for_one_task
from tests.support.deployment import Deployment
from tests.support.git import Repository
from tests.support.model import ScriptedModel
from tests.support.retrieval import DEFAULT_MODEL
from tests.support.team import Team


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keywords", action="store_true", help="no embedding model")
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000])
    arguments = parser.parse_args()
    entries = [entry(number) for number in range(max(arguments.sizes))]
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        repository = Repository(Path(folder, "repo"), {"cache.py": "LOCK = 'file'\n"})
        variables = model.environment | ({} if arguments.keywords else DEFAULT_MODEL)
        with closing(Deployment(Path(folder), **variables, HARDWON_ALLOWED_FOLDERS=folder)) as deployment:
            deployment.start()
            for kind, label in KINDS.items():
                costs = []
                for size in arguments.sizes:
                    team = Team(deployment)
                    url = {"repositoryUrl": str(repository.path)}
                    team.owner.mutate("projectUpdate", id=team.project["id"], input=url)
                    costs.append(tokens_for_one_task(team, model, entries[:size], kind))
                cells = " | ".join(f"{tokens:,} tokens, {seconds:.1f} s" for tokens, seconds in costs)
                print(f"| {label} | {cells} | {costs[-1][0] / costs[0][0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
