"""Import and export, while the embedding model works on what has come in."""

import csv

from tests.benchmarks.speed import corpus
from tests.benchmarks.speed.timing import once


def measure(base, note, size):
    team, folder = base.team, base.deployment.folder / f"transfer-{size}"
    entries = [corpus.new_entry() for _ in range(size)]
    guide, table, export = folder / "AGENTS.md", folder / "rows.csv", folder / "export"
    folder.mkdir()
    guide.write_text(corpus.guide(entries))
    with table.open("w", newline="") as stream:
        csv.writer(stream).writerows([("title", "body"), *((each["title"], each["body"]) for each in entries)])
    projects = {key: team.new_project(f"{key}-{size}") for key in ("guide", "table", "copy", "bulk")}

    def command(verb, path, project, expect):
        done = []
        taken = once(lambda: done.append(team.cli(verb, path, "--project", projects[project]["key"])))
        assert f"{size:,} {expect}" in done[0].stdout, done[0].stderr or done[0].stdout[-500:]
        return taken

    def bulk():
        common = {"type": "FACT", "scope": {"kind": "PROJECT", "id": projects["bulk"]["id"]}}
        for start in range(0, size, 1000):
            team.owner.mutate("entriesImport", entries=[each | common for each in entries[start : start + 1000]])

    note("import one Markdown file", command("import", guide, "guide", "new"))
    note("the same file again", command("import", guide, "guide", "unchanged"))
    guide.write_text(guide.read_text().replace(".\n\n## ", ". Always.\n\n## ") + "Always.\n")
    note("again, with every section changed", command("import", guide, "guide", "updated"))
    note("import CSV", command("import", table, "table", "new"))
    note("export", command("export", export, "table", "entries"))
    note("import that export", command("import", export, "copy", "new"))
    note("`entriesImport`", once(bulk))
