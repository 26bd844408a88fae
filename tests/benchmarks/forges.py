"""How long a forge waits for its answer, and how long a busy pull request takes to work through."""

import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from tests.support.deployment import Deployment
from tests.support.forges import Pull, Sender
from tests.support.team import Team

SENTENCE = "Retry the charge with its key, and log the answer. "


def measure(team, count, characters):
    github, pull = Sender(team, project=team.new_project(f"shop-{count}-{characters}")), Pull()
    text = SENTENCE * (characters // len(SENTENCE))
    server, waits = psutil.Process(team.deployment.server.process.pid), []
    before = sum(server.cpu_times()[:2])
    for event in [pull.comment(1, text) for _ in range(count)]:
        start = time.perf_counter()
        github.post(*event).raise_for_status()
        waits.append(time.perf_counter() - start)
    github.handled()
    used = (sum(server.cpu_times()[:2]) - before) / count
    print(
        f"{count:,} comments of {characters:,} characters: answered in {statistics.median(waits) * 1000:.1f} ms "
        f"(median), {used * 1000:.1f} ms of processor time each, job included"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, closing(Deployment(Path(folder))) as deployment:
        team = Team(deployment.start())
        for size in ((50, 200), (500, 200), (50, 65_000)):
            measure(team, *size)
