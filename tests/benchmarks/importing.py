"""Times import and export at two sizes: `python -m tests.benchmarks.importing [--postgres] [--vectors] [SIZE...]`."""

import argparse
import csv
import random
import string
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

import psutil

from tests.benchmarks.tables import print_by_size
from tests.support.deployment import Deployment
from tests.support.services import Postgres
from tests.support.team import Team


def made_up(size):
    """Titles and bodies of about 450 characters."""
    chance = random.Random(size)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(3, 9))) for _ in range(5000)]

    def sentence(length):
        return " ".join(chance.choices(words, k=length)).capitalize()

    return [(sentence(5), ". ".join(sentence(13) for _ in range(5)) + ".") for _ in range(size)]


def processor_time(team):
    """The server's, and that of the commands which have ended."""
    server, here = psutil.Process(team.deployment.server.process.pid).cpu_times(), psutil.Process().cpu_times()
    return server.user + server.system + here.children_user + here.children_system


def measure(team, folder, size):
    rows = made_up(size)
    guide, table, export = folder / "AGENTS.md", folder / "rows.csv", folder / "export"
    guide.write_text("".join(f"## {title}\n\n{body}\n\n" for title, body in rows))
    with table.open("w", newline="") as stream:
        csv.writer(stream).writerows([("title", "body"), *rows])
    *_, project = [team.new_project(key) for key in ("guide", "table", "copy", "bulk")]

    def command(*arguments, expect):
        done = team.cli(*arguments)
        assert f"{size:,} {expect}" in done.stdout, done.stderr or done.stdout[-500:]

    def changed():
        guide.write_text(guide.read_text().replace(".\n", ". Always.\n"))
        command("import", guide, "--project", "guide", expect="updated")

    def bulk():
        common = {"type": "FACT", "description": "", "scope": {"kind": "PROJECT", "id": project["id"]}}
        for start in range(0, size, 1000):
            entries = [{"title": title, "body": body, **common} for title, body in rows[start : start + 1000]]
            team.owner.mutate("entriesImport", entries=entries)

    steps = {
        "Import one Markdown file": lambda: command("import", guide, "--project", "guide", expect="new"),
        "The same file again": lambda: command("import", guide, "--project", "guide", expect="unchanged"),
        "Again, with every section changed": changed,
        "Import CSV": lambda: command("import", table, "--project", "table", expect="new"),
        "Export": lambda: command("export", "--project", "table", export, expect="entries"),
        "Import that export": lambda: command("import", export, "--project", "copy", expect="new"),
        "`entriesImport`": bulk,
    }
    seconds = {}
    for name, step in steps.items():
        started, spent = time.perf_counter(), processor_time(team)
        step()
        seconds[name] = f"{time.perf_counter() - started:.1f} ({processor_time(team) - spent:.1f})"
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--vectors", action="store_true", help="with the default embedding model working meanwhile")
    options = parser.parse_args()
    variables = {"HARDWON_EMBEDDING_MODEL": ""} if options.vectors else {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(closing(Postgres())) if options.postgres else None
        deployment = stack.enter_context(closing(Deployment(folder, postgres, **variables))).start()
        columns = [measure(Team(deployment), Path(tempfile.mkdtemp(dir=folder)), size) for size in options.sizes]
    print_by_size("Seconds (of processor time)", options.sizes, columns)


if __name__ == "__main__":
    main()
