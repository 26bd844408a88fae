"""How well search and recall by prompt do on the sample sets, through the API.

python -m tests.benchmarks.ranking [--model off]
"""

import argparse
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.deployment import Deployment
from tests.support.retrieval import DEFAULT_MODEL, mean_reciprocal_rank, prompt_recall, search_set
from tests.support.samples import SAMPLES
from tests.support.team import Team


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL["HARDWON_EMBEDDING_MODEL"])
    model = parser.parse_args().model
    if not (SAMPLES / "search").is_dir():
        parser.error("no sample data: set HARDWON_SAMPLES")
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Deployment(Path(folder), HARDWON_EMBEDDING_MODEL=model)) as deployment,
    ):
        deployment.start()
        print(
            "| Set | Entries | Queries | MRR@10 | Recalls the answer | Silent without it |\n|---|---|---|---|---|---|"
        )
        for path in sorted((SAMPLES / "search").glob("*.json")):
            team = Team(deployment)
            queries, ids = search_set(team, path.stem)
            rank = mean_reciprocal_rank(team.assistant, queries)
            # Where a query is itself an entry, recall would only find that.
            shares = (
                ["", ""] if queries[0]["exclude"] else [f"{each:.0%}" for each in prompt_recall(team, queries, ids)]
            )
            print(f"| {path.stem} | {len(ids):,} | {len(queries)} | {rank:.3f} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
