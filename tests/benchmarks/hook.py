"""Times the whole hook process, and the client's other commands, against `python -c pass`.

python -m tests.benchmarks.hook [--sizes 100 10000] [--samples 60]

The base is that of tests.benchmarks.retrieval. Every event starts a new session, and the commands take turns with the
baseline, so that a busy moment costs them all alike.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path

from tests.benchmarks.retrieval import chance, grow, restart, words
from tests.benchmarks.tables import print_by_size
from tests.support.deployment import HARDWON, Deployment
from tests.support.machine import Machine, credentials
from tests.support.retrieval import DEFAULT_MODEL
from tests.support.team import Team, unique
from tests.support.waiting import free_port

BASELINE = "`python -c pass`"


def commands(machine, team, size):
    """By name: the command, its standard input, its extra variables, and what it must print."""

    def hook(name, expected="", variables=None, **event):
        event |= {"hook_event_name": name, "session_id": unique("session"), "cwd": str(machine.repository)}
        return [HARDWON, "hook"], json.dumps(event), variables or {}, expected

    edited = {"file_path": f"src/part{chance.randrange(1, size // 10) * 10}/a.py"}
    down = credentials(team.assistant) | {"HARDWON_URL": f"http://127.0.0.1:{free_port()}"}
    owner = credentials(team.owner)
    return {
        BASELINE: ([sys.executable, "-c", "pass"], "", {}, ""),
        "hook: briefing": hook("SessionStart", "additionalContext"),
        "hook: first prompt": hook("UserPromptSubmit", prompt=words(40)),
        "hook: before an edit": hook("PreToolUse", "additionalContext", tool_input=edited),
        "hook: after a command": hook("PostToolUseFailure", tool_input={"command": "make test"}, error=words(150)),
        "hook: server down": hook("SessionStart", "Can't reach", down),
        "`hardwon --help`": ([HARDWON, "--help"], "", {}, "Usage"),
        "`hardwon search`": ([HARDWON, "search", words(8)], "", {}, "(fact"),
        "`hardwon show`": ([HARDWON, "show", f"e{chance.randrange(size)}"], "", {}, "version 1"),
        "`hardwon add`": ([HARDWON, "add", unique("Finding")], "", owner, "Added"),
    }


def measure(machine, team, size, samples):
    machine.connect(team, "claude-code")
    times = defaultdict(list)
    for _ in range(samples):
        for name, (command, given, variables, expected) in commands(machine, team, size).items():
            options = {"cwd": machine.repository, "env": machine.environment | variables, "capture_output": True}
            start = time.perf_counter()
            done = subprocess.run(command, input=given, text=True, **options)
            times[name].append(time.perf_counter() - start)
            assert expected in done.stdout, done
            assert ("systemMessage" in done.stdout) == name.endswith("down"), done
    medians = {name: statistics.median(each) for name, each in times.items()}
    return {name: f"{median * 1000:.0f} ms, {median / medians[BASELINE]:.1f}×" for name, median in medians.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 10_000])
    parser.add_argument("--samples", type=int, default=60)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, closing(Deployment(Path(folder))) as deployment:
        team, machine, columns = Team(deployment.start()), Machine(Path(folder)), []
        for done, size in zip([0, *arguments.sizes], arguments.sizes, strict=False):
            restart(team, "off")
            grow(team, range(done, size))
            restart(team, DEFAULT_MODEL["HARDWON_EMBEDDING_MODEL"])
            columns.append(measure(machine, team, size, arguments.samples))
    print_by_size("Entries", arguments.sizes, columns)


if __name__ == "__main__":
    main()
